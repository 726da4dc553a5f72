// Part of MemHooks: `memhooks install opencode` updates this file, unless you edit it.
// It passes OpenCode's events to `memhooks hook opencode`, and does nothing where MemHooks is not installed.
import { execFile } from "node:child_process"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"

const TOOLS = new Set(["read", "edit", "write", "apply_patch", "grep", "glob", "bash"])
const EDITS = new Set(["edit", "write", "apply_patch"])
const STOPS_EDITS = false // `memhooks guard` sets this
const PATH = [process.env.PATH, join(homedir(), ".local/share/memhooks/bin")].join(delimiter)

// Resolves to the reply, or {}. It never rejects: a throw in a hook would replace the tool's result.
function run(payload) {
  return new Promise((resolve) => {
    // Not in the project, where Windows would look for the program first.
    const options = { cwd: homedir(), env: { ...process.env, PATH }, timeout: 10000 }
    const child = execFile("memhooks", ["hook", "opencode"], options, (_error, stdout) => resolve(stdout))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then((stdout) => JSON.parse(stdout))
    .catch(() => ({}))
}

export const MemHooks = async ({ directory }) => {
  const sessions = new Map()

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { isOpen: false, isCompacting: false, role: "", lastWords: "" })
    return sessions.get(id)
  }

  function send(event, id, fields) {
    return run({ hook_event_name: event, session_id: id, cwd: directory, agent_type: session(id).role, ...fields })
  }

  // Resolves to the text for the model, if there is any.
  function ask(event, id, fields) {
    return send(event, id, fields).then((reply) => reply.context ?? reply.reason)
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const state = session(sessionID)
      if (!state.isOpen && !state.role) await ask("session.opened", sessionID)
      Object.assign(state, { isOpen: true, isCompacting: false })
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = await ask("chat.message", sessionID, { prompt: typed.map((part) => part.text).join("\n") })
      // Parts are ordered by id, so ours extends the last one's.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}m`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!(STOPS_EDITS && EDITS.has(tool))) return
      const reason = await ask("tool.execute.before", sessionID, { tool_name: tool, tool_input: args })
      if (reason) throw new Error(reason)
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const isFromServer = Array.isArray(result?.content)
      if (!(isFromServer || (TOOLS.has(tool) && typeof result?.output === "string"))) return
      const { diff, exit } = result.metadata ?? {}
      const failure = exit ? result.output : undefined
      const output = tool === "bash" ? result.output : undefined
      const fields = { tool_name: tool, tool_input: args, tool_response: { diff, exit, failure, output } }
      const { context: text, output: folded } = await send("tool.execute.after", sessionID, fields)
      if (folded) result.output = folded
      if (text && isFromServer) result.content.push({ type: "text", text })
      else if (text) result.output += `\n\n${text}`
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      session(sessionID).isCompacting = true
      await ask("experimental.session.compacting", sessionID)
    },

    "experimental.text.complete": async ({ sessionID }, output) => {
      const state = session(sessionID)
      state.lastWords = output.text
      if (!state.isCompacting) return
      // This text is the summary, the one thing that is sure to be in every later request.
      state.isCompacting = false
      const text = await ask("session.compacted", sessionID)
      if (text) output.text += `\n\n${text}`
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (type === "session.created" && properties.info.parentID) session(id).role = properties.info.agent ?? "general"
      if (type === "session.idle" && !session(id).role) {
        await ask(type, id, { last_assistant_message: session(id).lastWords })
      }
      if (type === "session.deleted") sessions.delete(id)
    },
  }
}
