import { URLExt } from "@jupyterlab/coreutils";
import { ServerConnection } from "@jupyterlab/services";

/** Asks the server extension. With a body, the request is a POST. An empty answer is `null`. */
export async function ask<Answer>(route: string, body?: object): Promise<Answer> {
  const settings = ServerConnection.makeSettings();
  const url = `${URLExt.join(settings.baseUrl, "rshap")}/${route}`;
  const init = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await ServerConnection.makeRequest(url, init, settings).catch(() => {
    throw new Error("The Jupyter server cannot be reached.");
  });
  if (!response.ok) throw await ServerConnection.ResponseError.create(response);
  return JSON.parse((await response.text()) || "null");
}
