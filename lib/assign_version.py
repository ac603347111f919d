"""The same as assign_version.js, for a Python service that routes live traffic."""
from hashlib import md5


def assign_version(id, salt="", weights=None, versions=None):
    """The version that an id belongs to. With no options, "v1" or "v2" in equal shares."""
    versions = versions or [f"v{n + 1}" for n in range(len(weights or [1, 1]))]
    digest = md5((f"{salt}:{id}" if salt else str(id)).encode()).hexdigest()
    if not weights or len(set(weights)) == 1:
        return versions[int(digest, 16) % len(versions)]
    point = int(digest[:13], 16) / 2**52
    for version, weight in zip(versions, weights):
        point -= weight / sum(weights)
        if point < 0:
            return version
    return versions[-1]
