# A team server. docs/team-server.md shows how to run it.
FROM node:20-bookworm AS build
WORKDIR /src
COPY package.json package-lock.json ./
COPY scripts scripts
RUN npm ci --include=dev --no-audit --no-fund
COPY . .
RUN npm run build
# The build bundles everything but SQLite's native module.
RUN mkdir -p /opt/deck/node_modules \
    && cp -r package.json bin dist packs schemas /opt/deck \
    && cp -r --parents db/migrations node_modules/better-sqlite3 node_modules/bindings node_modules/file-uri-to-path /opt/deck

FROM node:20-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o node -g node -m 700 /data \
    && ln -s /opt/deck/bin/deck.cjs /usr/local/bin/deck
COPY --from=build /opt/deck /opt/deck
USER node
WORKDIR /data
VOLUME /data
ENV DECK_COLLECTION=/data/packs DECK_STATE=/data/state
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:3000/api/v1/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
# tini reaps what git leaves behind, and passes SIGTERM on.
ENTRYPOINT ["tini", "--"]
CMD ["deck", "serve", "--host", "0.0.0.0", "--port", "3000"]
