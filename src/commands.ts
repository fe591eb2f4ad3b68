import type * as P from "./generated/protocol";

export type Command = P.Request["command"];
export type SubspaceEdit = P.EditSubspace["edit"];
export type GraphEdit = P.EditGraph["edit"];
export type DecisionEdit = P.EditDecision["edit"];
export type Remark = P.AddComment | P.ResolveComment | P.Sign;

/** Resolves with the kernel's reply, or rejects with its reason for refusing. */
export type Send<Sent = Command> = (sent: Sent, gesture?: string) => Promise<P.Reply>;

export const uniqueId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");

export class Refusal extends Error {
  constructor(readonly reply: P.Reply) {
    super(reply.error);
  }
}
