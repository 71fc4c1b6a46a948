// The site's service worker: it keeps every file, so that the site works offline.

/** build.js fills it in. @type {{ version: string, files: string[] }} */
const SITE = { version: "", files: [] };
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
/** Several sites may share one origin. */
const prefix = `flockd ${worker.registration.scope} `;
const current = prefix + SITE.version;

async function install() {
  const cache = await caches.open(current);
  // A file whose name stays the same may be out of date in the browser's own cache.
  await cache.addAll(SITE.files.map((name) => new Request(name, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== current);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function respond(request) {
  const { origin, pathname } = new URL(request.url);
  const kept = await caches.match(origin + pathname.replace(/\/$/, "/index.html"), {
    cacheName: current,
    ignoreVary: true,
  });
  // A host may send `index.html` on to `/`, and a browser takes no page that came that way.
  return kept ? new Response(kept.body, kept) : fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener(
  "fetch",
  (event) => event.request.method === "GET" && event.respondWith(respond(event.request)),
);
