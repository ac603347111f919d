export { carryIdsOver, inputColumns, repeatsAmong } from "./identity.ts";
