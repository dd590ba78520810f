// SeaweedFS on loopback, as an S3 server that checks signatures.

import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import pMap from "p-map";
import { tempFolder } from "../support/folder.ts";

export const keys = { accessKeyId: "test-key-id", secretAccessKey: "test-secret-0f3a9c71d2" };

const START_LIMIT_MS = 120_000;

/** Variables under which AWS's client finds no credential of this machine's, and asks no metadata service. */
export function awsEnvironment(endpoint, { accessKeyId, secretAccessKey } = keys) {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: "",
    AWS_ACCESS_KEY_ID: accessKeyId ?? "",
    AWS_SECRET_ACCESS_KEY: secretAccessKey ?? "",
    AWS_SESSION_TOKEN: "",
    AWS_PROFILE: "",
    AWS_CONFIG_FILE: "no-such-file",
    AWS_SHARED_CREDENTIALS_FILE: "no-such-file",
    AWS_WEB_IDENTITY_TOKEN_FILE: "",
    AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: "",
    AWS_CONTAINER_CREDENTIALS_FULL_URI: "",
    AWS_EC2_METADATA_DISABLED: "true",
  };
}

/** SeaweedFS cannot take port 0, so the system names free ports first. */
function freePorts(amount) {
  const listeners = Array.from({ length: amount }, () => Deno.listen({ hostname: "127.0.0.1", port: 0 }));
  return listeners.map((listener) => (listener.close(), listener.addr.port));
}

/** It has one bucket, `traces`. */
export async function startSeaweed() {
  const credentials = [{ accessKey: keys.accessKeyId, secretKey: keys.secretAccessKey }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "List", "Write"] }];
  const folder = tempFolder({ "s3.json": { identities } });
  const names = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = freePorts(names.length);
  const server = spawn("weed", [
    "server",
    "-s3",
    "-s3.config=s3.json",
    "-dir=.",
    "-ip=127.0.0.1",
    "-ip.bind=127.0.0.1",
    "-master.telemetry=false",
    "-master.peers=none",
    "-master.volumeSizeLimitMB=1024",
    "-s3.port.iceberg=0",
    "-s3.localSocket=s3.sock",
    "-filer.localSocket=filer.sock",
    "-volume.max=32",
    "-volume.minFreeSpace=0",
    ...names.map((name, place) => `-${name}=${ports[place]}`),
  ], { cwd: folder.path, env: { PATH: Deno.env.get("PATH"), HOME: folder.path }, stdio: "ignore" });
  const ended = once(server, "close");
  const endpoint = `http://127.0.0.1:${ports[0]}`;
  // Just after its start it fails some writes.
  const client = new S3Client({
    endpoint,
    credentials: keys,
    region: "us-east-1",
    forcePathStyle: true,
    maxAttempts: 8,
  });
  const stop = async () => {
    client.destroy();
    server.kill("SIGKILL");
    await ended;
    folder[Symbol.dispose]();
  };
  for (const deadline = Date.now() + START_LIMIT_MS;; await setTimeout(100)) {
    // It makes buckets some time before it has anywhere to put objects.
    const fault = await client.send(new CreateBucketCommand({ Bucket: "traces" })).catch(() => {})
      .then(() => client.send(new PutObjectCommand({ Bucket: "traces", Key: ".ready", Body: "Yes" })))
      .then(() => undefined, (error) => error);
    if (!fault) break;
    if (server.exitCode === null && Date.now() < deadline) continue;
    await stop();
    throw new Error("SeaweedFS did not start.", { cause: fault });
  }
  const put = (objects) =>
    pMap(Object.entries(objects), ([Key, content]) => {
      const isRaw = typeof content === "string" || content instanceof Uint8Array;
      const Body = isRaw ? content : JSON.stringify(content);
      return client.send(new PutObjectCommand({ Bucket: "traces", Key, Body }));
    }, { concurrency: 8 });
  return { endpoint, client, put, [Symbol.asyncDispose]: stop };
}
