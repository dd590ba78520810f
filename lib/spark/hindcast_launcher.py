"""Hands Hindcast's tasks to Spark. A task and its answer are each one line, which only Deno reads."""
import functools, json, os, socket, subprocess, sys, threading
from pyspark import AccumulatorParam, SparkContext, SparkFiles


@functools.lru_cache(maxsize=1)
def deno(command, setup):
    """One process serves all the tasks of a core, and ends when its input does."""
    root = os.path.abspath(SparkFiles.getRootDirectory())
    path = os.environ["PATH"] + os.pathsep + root
    env = dict(os.environ, PATH=path, DENO_DIR=root + "/cache", TMPDIR=root, DENO_NO_UPDATE_CHECK="1")
    child = subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    # Python keeps a running Popen, which must not keep the input open.
    tasks, child.stdin = child.stdin, None
    tasks.write(setup)
    return tasks, child.stdout


def work(command, setup, answers, task):
    tasks, replies = deno(command, setup)
    tasks.write(task)
    tasks.flush()
    reply = replies.readline()
    if not (reply.startswith(b"{") and reply.endswith(b"\n")):
        raise RuntimeError(reply.decode().strip() or "Deno ended; the executor's stderr says why.")
    answers.add(reply)


class Relay(AccumulatorParam):
    """Spark adds each task's answer once. On the driver that sends it on, so that no answers pile up there."""
    send = None

    def zero(self, _):
        return b""

    def addInPlace(self, held, answer):
        return Relay.send(answer) if Relay.send else answer


def run(spark, job, setup, tasks):
    try:
        for path in job["files"]: spark.addFile(path)
        for path in job["archives"]: spark.addArchive(path)
        answers = spark.accumulator(b"", Relay())
        spark.parallelize(tasks, len(tasks)).foreach(functools.partial(work, tuple(job["command"]), setup, answers))
        Relay.send(b'{"done":true}\n')
    except Exception as error:
        Relay.send(json.dumps({"failure": str(error)}).encode() + b"\n")


def main():
    with SparkContext() as spark, socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as hindcast:
        spark.addPyFile(__file__)
        Relay.send, lines = hindcast.sendall, hindcast.makefile("rb")
        Relay.send(os.environ["HINDCAST_LAUNCHER_TOKEN"].encode() + b"\n")
        # This thread only listens, so that Spark stops as soon as Hindcast has gone.
        for job in map(json.loads, lines):
            setup, *tasks = [lines.readline() for _ in range(1 + job["tasks"])]
            threading.Thread(target=run, args=(spark, job, setup, tasks), daemon=True).start()


if __name__ == "__main__":
    # Executors must import these functions by name for `deno` to keep its process.
    import hindcast_launcher
    hindcast_launcher.main()
