# A relay. Build it from the repository's root: docker build -f deploy/Dockerfile .
FROM node:24-slim AS build
WORKDIR /reins
COPY . .
RUN npm run build

# The build is one bundle, so the relay needs neither node_modules nor the engines.
FROM node:24-slim
WORKDIR /reins
COPY --from=build /reins/package.json ./
COPY --from=build /reins/bin bin
COPY --from=build /reins/dist dist
RUN ln -s /reins/bin/reins.js /usr/local/bin/reins && install -d -o node /data
USER node
ENV REINS_HOME=/data
VOLUME /data
EXPOSE 7441
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:7441/healthz').then((r) => process.exit(+!r.ok))"]
ENTRYPOINT ["reins", "relay", "--host", "0.0.0.0"]
