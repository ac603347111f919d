/**
 * `deno task test` runs two test processes at once, and gives its flags, such as `--filter`, to
 * both. One process with `--parallel` would share a working folder between tests that change it.
 */
const HALVES = [["lib"], ["bin", "docs", "examples", "scripts"]];

const statuses = await Promise.all(HALVES.map((paths) => {
  const args = ["test", "-A", "--no-check", ...Deno.args, ...paths];
  return new Deno.Command(Deno.execPath(), { args }).spawn().status;
}));
Deno.exit(statuses.every(({ success }) => success) ? 0 : 1);
