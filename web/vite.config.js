export default {
  // The site works from any folder of any server.
  base: "./",
  build: { target: "es2022", assetsInlineLimit: 0, chunkSizeWarningLimit: 800, license: { fileName: "THIRD-PARTY.txt" } },
  worker: { format: "es" },
  server: { fs: { allow: [".."] } },
};
