// Adds the drive "Shared", which exists only in this page. `window.shared` holds its files.
window.addSharedDrive = (files) => {
  window.shared = files;
  const contents = jupyterapp.serviceManager.contents;
  const model = (path, type, format, content) => {
    const time = "2024-01-01T00:00:00Z";
    const writable = !path.startsWith("read-only");
    return { name: path, path, type, format, content, writable, created: time, last_modified: time };
  };
  const get = async (path) => {
    if (!path) return model("", "directory", "json", await Promise.all(Object.keys(files).map(get)));
    if (!(path in files)) throw new Error(`Shared has no ${path}.`);
    if (path.endsWith(".ipynb")) return model(path, "notebook", "json", files[path]);
    return model(path, "file", "text", files[path]);
  };
  contents.addDrive({
    name: "Shared",
    serverSettings: contents.serverSettings,
    fileChanged: { connect() {} },
    get,
    async save(path, { content }) {
      files[path] = content;
      return get(path);
    },
    listCheckpoints: async () => [],
    createCheckpoint: async () => ({ id: "none", last_modified: "" }),
  });
};
