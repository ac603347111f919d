import assert from "node:assert/strict";
import { rowsOf } from "../../testing/apps.ts";
import { Workspace } from "../../testing/workspace.ts";

Deno.test("the secrets of .env files that only the app loads are masked", async () => {
  using workspace = new Workspace({
    "deno.json": {},
    ".env": "GH_PAT=ghp_0123456789",
    ".env.example": "SHOP_KEY=ask-the-owner",
    "bot/.env.local": "WEBHOOK=https://hooks.example/T0/B0/abcdef",
    "bot/app.ts": `const read = (path) => Deno.readTextFileSync(path).split("=")[1];
      const quoted = ["../.env", ".env.local", "../.env.example"].map(read).join(" ");
      export default ({ id }) => {
        if (id === "q0") throw new Error(quoted);
        return quoted;
      };`,
  });
  const [failed, answered] = await rowsOf(workspace, "bot/app.ts");
  assert.equal(failed.error, "the function threw: [key] [WEBHOOK] ask-the-owner");
  assert.equal(answered.answer, "[key] https://hooks.example/T0/B0/abcdef ask-the-owner");
});
