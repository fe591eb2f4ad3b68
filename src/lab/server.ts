import { URLExt } from "@jupyterlab/coreutils";
import { ServerConnection } from "@jupyterlab/services";

/** Asks the server extension about a path. With a body, the request is a POST. */
export async function ask<Answer>(
  route: "review" | "example",
  path: string,
  body?: object,
): Promise<Answer> {
  const settings = ServerConnection.makeSettings();
  const url = URLExt.join(settings.baseUrl, "rshap", route, URLExt.encodeParts(path));
  const init = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await ServerConnection.makeRequest(url, init, settings);
  if (!response.ok) throw await ServerConnection.ResponseError.create(response);
  return response.json();
}
