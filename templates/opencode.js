// Written by `tiers init`. Remove this line to keep your own changes.
//
// Passes OpenCode's events to the Tiers hook. Version 1 runs the hooks that `server` returns, and
// version 2 those that `setup` registers. Only a guard's denial may ever stop a call.
import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const INSTALLED = {};

const TIMEOUT = 10_000;
const TOOLS = new Set(["bash", "shell", "read", "edit", "write", "apply_patch", "patch"]);
const [PROGRAM, ...ARGUMENTS] = INSTALLED.command;

/** Whether this copy serves a folder. The user's and the project's may both be loaded. */
function serves(folder) {
  const owners = (globalThis[Symbol.for("tiers.owners")] ??= new Map());
  if (!existsSync(owners.get(folder) ?? "")) owners.set(folder, INSTALLED.path);
  return owners.get(folder) === INSTALLED.path;
}

/** Wrap a handler, since an exception would fail the request or replace a tool's result. */
function quietly(handler) {
  return async (...given) => {
    try {
      return await handler(...given);
    } catch {
      return undefined;
    }
  };
}

class Memory {
  /** `describe` gives OpenCode's record of a session, and `notify` tells the user something. */
  constructor(version, folder, describe, notify) {
    this.folder = folder;
    this.describe = quietly(describe);
    this.notify = notify && quietly(notify);
    this.callers = new Map();
    this.knowledge = new Map();
    this.options = {
      env: { ...process.env, TIERS_OPENCODE_VERSION: String(version) },
      stdio: ["pipe", "pipe", "ignore"],
      timeout: TIMEOUT,
      killSignal: "SIGKILL",
      windowsHide: true,
    };
  }

  async ask(event, session, fields) {
    if (!this.callers.has(session)) this.callers.set(session, this.describe(session));
    const { parentID: parent, agent } = (await this.callers.get(session)) ?? {};
    const caller = { cwd: this.folder, session, parent, agent, can_notify: Boolean(this.notify) };
    const reply = await this.run(JSON.stringify({ event, ...caller, ...fields }));
    if (reply?.notice) this.notify?.(reply.notice);
    return reply ?? {};
  }

  run = quietly(async (input) => {
    const chunks = [];
    await new Promise((resolve, reject) => {
      const child = spawn(PROGRAM, ARGUMENTS, this.options);
      child.on("error", reject).on("close", resolve);
      child.stdout.on("data", (chunk) => chunks.push(chunk));
      child.stdin.on("error", () => {}).end(input);
    });
    return JSON.parse(Buffer.concat(chunks).toString());
  });

  /** Asked for before every request, and kept so that the provider's prompt cache stays valid. */
  async atSpawn(session, source = "resume") {
    if (source === "compact" || !this.knowledge.has(session)) {
      this.knowledge.set(session, this.ask("Spawn", session, { source }));
    }
    return (await this.knowledge.get(session)).context;
  }

  async forPrompt(session, prompt) {
    // Recall leaves out what the agent was given at its start, so that must come first.
    await this.atSpawn(session);
    return (await this.ask("Prompt", session, { prompt })).context;
  }

  async checkCall(session, tool, input) {
    if (!(TOOLS.has(tool) || /serena/.test(tool)) || tool === "read") return;
    const reply = await quietly(() => this.ask("BeforeTool", session, { tool, input }))();
    if (reply?.deny) throw new Error(reply.deny);
  }

  async afterCall(session, tool, input, output, metadata) {
    if (!TOOLS.has(tool)) return undefined;
    const call = { tool, input, output, exit: metadata?.exit };
    return (await this.ask("AfterTool", session, call)).context;
  }

  /** Synchronous, because `opencode run` exits without waiting for this event's handlers. */
  stop(session) {
    const input = JSON.stringify({ event: "Stop", cwd: this.folder, session });
    spawnSync(PROGRAM, ARGUMENTS, { ...this.options, input });
  }
}

function textOf(parts) {
  const said = parts.filter((part) => part.type === "text" && !part.synthetic);
  return said.map((part) => part.text).join("\n");
}

async function server({ directory, client }) {
  if (!serves(directory)) return {};
  const memory = new Memory(
    1,
    directory,
    async (id) => (await client.session.get({ path: { id } })).data,
    (message) => client.tui.showToast({ body: { message, variant: "info" } }),
  );
  return {
    "experimental.chat.system.transform": quietly(async ({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith("You are a title generator")) return;
      const text = await memory.atSpawn(sessionID);
      if (text) system.push(text);
    }),
    // A command's template is stored as the user's words, so note what they really typed.
    "command.execute.before": quietly(async (input, { parts }) => {
      const typed = `/${input.command} ${input.arguments}`.trim();
      for (const part of parts.filter((part) => part.type === "text")) {
        part.metadata = { ...part.metadata, tiers: { typed } };
      }
    }),
    "chat.message": quietly(async ({ sessionID }, { message, parts }) => {
      const text = await memory.forPrompt(sessionID, textOf(parts));
      if (!text) return;
      const place = { id: `${parts.at(-1).id}t`, sessionID, messageID: message.id };
      parts.push({ ...place, type: "text", text, synthetic: true });
    }),
    "tool.execute.before": (call, output) =>
      memory.checkCall(call?.sessionID, call?.tool, output?.args),
    "tool.execute.after": quietly(async ({ sessionID, tool, args }, result) => {
      const text = await memory.afterCall(sessionID, tool, args, result.output, result.metadata);
      if (text) result.output += `\n\n${text}`;
    }),
    "shell.env": quietly(async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    }),
    event: quietly(async ({ event: { type, properties } }) => {
      if (type === "session.idle") memory.stop(properties.sessionID);
      if (type === "session.compacted") await memory.atSpawn(properties.sessionID, "compact");
    }),
  };
}

async function setup(context) {
  // Version 1 calls this too, with none of these hooks.
  if (!context.session?.hook || !context.tool?.hook) return;
  const folder = context.location.directory;
  if (!serves(folder)) return;
  const memory = new Memory(2, folder, (sessionID) => context.session.get({ sessionID }));
  const onSession = quietly((name, handler) => context.session.hook(name, quietly(handler)));
  const onTool = quietly((name, handler) => context.tool.hook(name, handler));

  await onSession("context", async ({ sessionID, system }) => {
    const text = await memory.atSpawn(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await onSession("prompt", async ({ sessionID, prompt }) => {
    const text = await memory.forPrompt(sessionID, prompt.text);
    if (text) prompt.text += `\n\n${text}`;
  });
  await onSession("experimental.idle", ({ sessionID }) => memory.ask("Stop", sessionID));
  await onTool("execute.before", (call) =>
    memory.checkCall(call?.sessionID, call?.tool, call?.input),
  );
  const afterTool = quietly(async (call) => {
    if (call.status !== "completed") return;
    const { sessionID, tool, input, result } = call;
    const output = result.output?.output ?? textOf(result.content);
    const text = await memory.afterCall(sessionID, tool, input, output, result.metadata);
    if (text) call.result = { ...result, content: [...result.content, { type: "text", text }] };
  });
  await onTool("execute.after", afterTool);
}

export default { id: INSTALLED.id, server, setup: quietly(setup) };
