import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Workspace } from "../testing/workspace.ts";
import { isGitPath, readGitFile } from "./git.ts";

const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
    cwd,
    stdio: "pipe",
  });

/** A repository on the branch `edit`, whose `main` has older prompts. */
function repository() {
  const workspace = new Workspace({
    "repo/prompts/мой prompt.txt": "\uFEFFOld\r\n{question}\r\n",
    "repo/prompts/large.txt": "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
    "repo/evals/settings.yaml": "",
  });
  const root = workspace.path("repo");
  Deno.symlinkSync("prompts/мой prompt.txt", `${root}/link.txt`);
  Deno.writeFileSync(`${root}/wide.txt`, new Uint8Array([0xff, 0xfe, 65, 0]));
  git(root, "init", "-b", "main");
  git(root, "add", ".");
  git(root, "commit", "-m", "Old");
  git(root, "switch", "-c", "edit");
  workspace.write("repo/prompts/мой prompt.txt", "New");
  git(root, "commit", "-am", "New");
  return workspace;
}

Deno.test("a file is read at a commit, as it would be from the disk", () => {
  using workspace = repository();
  for (
    const [folder, given] of [
      ["repo", "git:main:prompts/мой prompt.txt"],
      ["repo", "git:HEAD~1:./link.txt"],
      ["repo/evals", "git:main:../prompts/мой prompt.txt"],
      ["repo/evals", `git:main:${workspace.path("repo/link.txt")}`],
    ]
  ) assert.equal(readGitFile(given, workspace.path(folder), "v1"), "Old\n{question}\n");
});

Deno.test("what cannot be read says why, and a ref is never an option", () => {
  using workspace = repository();
  git(workspace.folder, "clone", "repo", "clone");
  git(workspace.folder, "clone", "--depth=1", `file://${workspace.path("repo")}`, "shallow");
  for (
    const [folder, given, message] of [
      ["repo", "git:main", /^v1: git:main: write git:REF:PATH/],
      ["repo", "git:mian:link.txt", /no commit "mian". Check the spelling/],
      ["repo", "git:--output=written:link.txt", /no commit "--output=written"/],
      ["repo/evals", "git:main:link.txt", /"main" has no file evals\/link.txt/],
      ["repo", "git:main:prompts", /has no file prompts/],
      ["repo", "git:main:../outside.txt", /outside/],
      ["repo", "git:main:prompts/large.txt", /Git LFS/],
      ["repo", "git:main:wide.txt", /not UTF-8/],
      ["clone", "git:main:link.txt", /Write git:origin\/main:link.txt/],
      ["shallow", "git:main:link.txt", /shallow clone.*fetch-depth: 0/],
      [".", "git:main:link.txt", /git says/],
    ]
  ) {
    const reading = () => readGitFile(given, workspace.path(folder), "v1");
    assert.throws(reading, { name: "InputError", message });
  }
  assert.ok(!existsSync(workspace.path("repo/written")));
});

Deno.test("a prompt that only starts with the word is text", () => {
  assert.ok(isGitPath("git:main@{1}:a.txt"));
  assert.ok(!["git: explain {x}", "git:{command}", "git:a:b\nMore"].some(isGitPath));
});
