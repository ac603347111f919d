import { tool } from "ai";
import { z } from "zod";

export const countNails = tool({
  description: "Counts the nails in a box",
  inputSchema: z.object({ box: z.number() }),
  execute: ({ box }) => `Box ${box} holds ${box + 100} nails.`,
});
