-- Drives whyopt lsp from Neovim's own client. lsp_test.go names the scenario, and has built and
-- profiled app.c.
local whyopt = vim.env.WHYOPT
local loop, store = "i < canvas->count", "+= canvas->shade"

local client
---@type string[]
local messages = {}

---@param what string
---@param condition fun(): any
local function await(what, condition)
  if not vim.wait(120000, function() return condition() and true or client.is_stopped() end, 20) or client.is_stopped() then
    error(what .. ", in vain: " .. vim.inspect({ vim.diagnostic.get(0), messages }), 2)
  end
end

---@param text string
---@param part string
local function expect(text, part)
  if not text:find(part, 1, true) then error(string.format("no %q in: %s", part, text), 2) end
end

---@param part string
local function await_message(part)
  await("waiting for the message " .. part, function() return table.concat(messages, "\n"):find(part, 1, true) end)
  messages = {}
end

---@param command string[]
---@return string
local function run(command)
  local output = vim.fn.system(command)
  assert(vim.v.shell_error == 0, output)
  return output
end

local function build() run({ whyopt, "build", "clang-22", "-O2", "app.c", "-o", "build/app" }) end

---@param flags string[]
local function start(flags)
  vim.cmd("edit app.c")
  local function note(_, params) table.insert(messages, params.message) end
  client = vim.lsp.get_client_by_id(vim.lsp.start_client({
    cmd = vim.list_extend({ whyopt, "lsp" }, flags),
    root_dir = vim.fn.getcwd(),
    flags = { debounce_text_changes = 0 },
    handlers = { ["window/showMessage"] = note, ["window/logMessage"] = note },
  }))
  vim.lsp.buf_attach_client(0, client.id)
  await("starting", function() return client.initialized end)
end

--- Returns the number, from 0, of the first line that has a text.
---@param text string
---@return integer
local function line_of(text)
  for i, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    if line:find(text, 1, true) then return i - 1 end
  end
  error("no line has " .. text, 2)
end

--- Asks about the lines from first to last.
---@param method string
---@param first integer
---@param last? integer
local function ask(method, first, last)
  local at = { line = first, character = 4 }
  local reply = assert(client.request_sync(method, {
    textDocument = vim.lsp.util.make_text_document_params(),
    position = at,
    range = { start = at, ["end"] = { line = last or first, character = 4 } },
    context = { diagnostics = {} },
  }, 120000, 0))
  assert(not reply.err, vim.inspect(reply.err))
  return reply.result
end

--- Waits for a warning in the loop, wherever that now is.
local function await_warning()
  local found
  await("waiting for a warning in the loop", function()
    found = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.WARN })[1]
    return found and (found.lnum == line_of(loop) or found.lnum == line_of(store))
  end)
  return found
end

--- Waits until nothing is said of the loop or its callers. A few samples may make main's own loop a
--- hotspot, which no edit here touches.
local function await_none()
  await("waiting for the diagnostics to go", function()
    local main = line_of("int main")
    return #vim.tbl_filter(function(diagnostic) return diagnostic.lnum < main end, vim.diagnostic.get(0)) == 0
  end)
end

---@param line integer
---@param lines string[]
local function insert(line, lines) vim.api.nvim_buf_set_lines(0, line, line, true, lines) end

local scenarios = {}

function scenarios.reading()
  start({})
  local warning = await_warning()
  expect(warning.message, vim.env.FINDING)
  expect(warning.message, "% of samples")
  local related = vim.inspect(warning.user_data.lsp.relatedInformation)
  expect(related, "line = " .. line_of("void often"))
  expect(related, "line = " .. line_of("void sometimes"))

  -- A hint stands at its line's end, counted in UTF-16.
  local total = 0
  for _, hint in ipairs(ask("textDocument/inlayHint", line_of(loop), line_of(store))) do
    local _, units = vim.str_utfindex(vim.fn.getline(hint.position.line + 1))
    assert(hint.position.character == units, vim.inspect(hint))
    total = total + tonumber(hint.label:match("[%d.]+"))
  end
  assert(total > 50 and total < 101, total)
  local lenses = ask("textDocument/codeLens", 0)
  expect(lenses[1].command.title, "inlined at app.c:14")
  expect(lenses[2].command.title, "inlined at app.c:15")

  local hover = ask("textDocument/hover", line_of(loop)).contents.value
  expect(hover, "loop in tint, inlined at app.c:14 in often")
  expect(hover, "loop in tint, inlined at app.c:15 in sometimes")
  expect(hover, "**Try:**")
  assert(ask("textDocument/hover", 0) == nil)

  local refusal = client.request_sync("workspace/executeCommand", { command = "whyopt.try" }, 120000, 0)
  expect(refusal.err.message, "--allow-run")
end

function scenarios.typing()
  start({})
  await_warning()
  insert(1, { "", "int unrelated;", "" })
  insert(line_of(store), { "    // a comment changes no code" })
  await_warning()
  expect(ask("textDocument/hover", line_of(store)).contents.value, "inlined at app.c:18 in often")

  insert(line_of(store), { "    if (i % 2)" })
  await_none()
  assert(#ask("textDocument/inlayHint", line_of(loop), line_of(store)) == 0)
  assert(#ask("textDocument/codeAction", line_of(loop)) == 0)
  vim.api.nvim_buf_set_lines(0, line_of("i % 2"), line_of(store), true, {})
  await_warning()

  -- A rebuild that leaves the hot functions as they were keeps their findings.
  insert(line_of("int main"), { "int moved(int n) { return n * unrelated; }" })
  insert(line_of("void often"), { "int ahead(int n) { return n + unrelated; }" })
  vim.cmd("write")
  local before = run({ "build/app" })
  build()
  await_message("build/app has changed")
  await_warning()

  -- One that changes them does not, until they are so again.
  run({ whyopt, "build", "clang-22", "-Os", "-fno-inline", "app.c", "-o", "build/app" })
  await_message("profile it again")
  await_none()
  build()
  await_warning()

  -- A patch is made for the text as it now is.
  local action = ask("textDocument/codeAction", line_of(loop))[1]
  expect(action.title, "Not measured: ")
  expect(action.title, "(assumes ")
  vim.lsp.util.apply_workspace_edit(action.edit, "utf-16")
  assert(vim.bo.modified and line_of("a comment changes no code") and line_of("größer: 🙂"))
  vim.cmd("write")
  build()
  assert(run({ "build/app" }) == before)
  await_none()

  run({ whyopt, "profile", "--", "build/app" })
  await_message("showing " .. vim.fn.getcwd() .. "/whyopt.pprof")
  assert(#ask("textDocument/inlayHint", 0, 99) > 0)
end

function scenarios.measured()
  start({})
  await_warning()
  local action
  await("waiting for the measured patch", function()
    action = ask("textDocument/codeAction", line_of(store))[1]
    return action and action.title:find("^Measured")
  end)
  expect(action.title, "Measured 2.50x as fast: count down (assumes the order is free)")

  -- The measurement is of the text that was tried.
  insert(0, { "int other;" })
  assert(not vim.inspect(ask("textDocument/codeAction", line_of(store))):find("Measured"))
  vim.api.nvim_buf_set_lines(0, 0, 1, true, {})
  vim.lsp.util.apply_workspace_edit(action.edit, "utf-16")
  assert(line_of("i >= 0; i--") == 9)
end

function scenarios.running()
  start({ "--allow-run", "--try", "--budget 1m --flags -DUNUSED clang-22 -O2 app.c -- 'one word'" })
  await_warning()
  local actions = ask("textDocument/codeAction", line_of(loop))
  local reply = client.request_sync("workspace/executeCommand", actions[#actions].command, 120000, 0)
  assert(not reply.err, vim.inspect(reply.err))
  await("waiting for the trial's end", function() return messages[#messages]:find("^whyopt: ") end)
  assert(not messages[#messages]:find("try failed"), messages[#messages])
end

local passed, failure = xpcall(scenarios[vim.env.SCENARIO], debug.traceback)
if not passed then io.stderr:write(failure, "\n") end
vim.cmd(passed and "qall!" or "cquit")
