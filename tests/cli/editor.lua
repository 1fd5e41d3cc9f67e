-- Edits the project in the current folder through Neovim's client, and prints what the server showed as JSON.
local setup, file = arg[1], arg[2]
local seen = {}

---@param description string
---@param condition fun(): boolean
local function wait_for(description, condition)
    assert(vim.wait(120000, condition, 10), "never saw " .. description)
end

--- Waits until the buffer's diagnostics have these codes.
---@param codes string[]
local function expect(codes)
    wait_for(vim.inspect(codes), function()
        local found = vim.tbl_map(function(diagnostic)
            return diagnostic.code
        end, vim.diagnostic.get(0))
        return vim.deep_equal(found, codes)
    end)
end

---@param text string
local function type_line(text)
    vim.api.nvim_buf_set_lines(0, 3, 4, true, { text })
end

dofile(setup)
vim.cmd("filetype on")
vim.cmd.edit(file)
expect({ "overload-shift" })
seen.shift = vim.diagnostic.get(0)[1].user_data.lsp

local position = seen.shift.range.start
local at_call = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = position }
seen.hover = vim.lsp.buf_request_sync(0, "textDocument/hover", at_call, 120000)[1].result.contents

type_line("    Printer(")
expect({ "syntax-error" })
type_line("    Printer()")
expect({ "unresolved-reference" })

vim.api.nvim_win_set_cursor(0, { 4, 4 })
vim.lsp.buf.code_action({ apply = true })
expect({})

-- Nothing was saved, so the texts of the buffers are all that the server had.
seen.buffers = {}
for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    seen.buffers[vim.fn.bufname(buffer):match("[^/]*$")] = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
end
io.write(vim.json.encode(seen))
