import type { Kernel, KernelMessage } from "@jupyterlab/services";

export type Contact = "live" | "interrupted" | "gone";

export const LOST = {
  interrupted: "The connection to the kernel is lost, so nothing here can change until it is back.",
  gone: "The kernel has stopped, so nothing here can change. Run the notebook again.",
};
const ENDED = ["restarting", "autorestarting", "starting", "terminating", "dead"];

/** Tells of changes in contact. It sends nothing, since a heartbeat would stop idle culling. */
export function watchKernel(
  kernel: Kernel.IKernelConnection | null | undefined,
  tell: (contact: Contact) => void,
): () => void {
  if (!kernel) return () => {};
  let process = "";
  const end = (): void => {
    stop();
    tell("gone");
  };
  const onStatus = (_: unknown, status: Kernel.Status): void => {
    if (ENDED.includes(status)) end();
  };
  // Another person's restart shows only in the messages: each process has a session of its own.
  const onMessage = (_: unknown, { header }: KernelMessage.IIOPubMessage): void => {
    if (header.msg_type === "shutdown_reply") end();
    if (header.msg_type !== "status" && header.msg_type !== "comm_msg") return;
    if (process && header.session !== process) end();
    process = header.session;
  };
  const onConnection = (_: unknown, status: Kernel.ConnectionStatus): void =>
    tell(status === "connected" ? "live" : "interrupted");
  function stop(): void {
    kernel?.statusChanged.disconnect(onStatus);
    kernel?.iopubMessage.disconnect(onMessage);
    kernel?.connectionStatusChanged.disconnect(onConnection);
    kernel?.disposed.disconnect(end);
  }
  kernel.statusChanged.connect(onStatus);
  kernel.iopubMessage.connect(onMessage);
  kernel.connectionStatusChanged.connect(onConnection);
  kernel.disposed.connect(end);
  return stop;
}
