export { CHECK_NAMES } from "./guardrails.ts";
