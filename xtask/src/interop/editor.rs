//! Neovim, set up as the manual says, gets a diagnostic, a definition and a hover.

use std::env;

use anyhow::{Context, Result, ensure};

use super::Scratch;
use crate::tools;

/// The slip is never saved, and a wide character stands before each place that is asked about.
const SESSION: &str = r#"
local function ask(method, column)
  local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 1, character = column } }
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, place, 60000))
  return answer.result
end
local worked, why = pcall(function()
  vim.api.nvim_buf_set_lines(0, 2, 2, true, { ' db "あ", sped' })
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostic")
  local it = vim.diagnostic.get(0)[1]
  local marked = vim.fn.getline(it.lnum + 1):sub(it.col + 1, it.end_col)
  io.write("diagnostic ", it.lnum, " ", marked, ": ", it.message, "\n")
  local home = ask("definition", 9)[1]
  io.write("definition ", vim.fn.fnamemodify(vim.uri_to_fname(home.uri), ":t"), " ", home.range.start.line, "\n")
  io.write("hover ", ask("hover", 9).contents.value, "\n")
end)
if not worked then io.write(why, "\n") end
vim.cmd("qall!")
"#;

pub fn check(scratch: &Scratch) -> Result<()> {
    let page = include_str!("../../../docs/editors.md");
    let set_up = page.split("```").find_map(|it| it.strip_prefix("lua"));
    scratch.write("init.lua", set_up.context("the manual has no Lua")?)?;
    scratch.write("session.lua", SESSION)?;
    scratch.write("asm.toml", "cpu = \"z80\"\n")?;
    scratch.write("asm/main.asm", " include \"lib.inc\"\n db \"あ\", speed\n")?;
    scratch.write("asm/lib.inc", "; Steps a frame.\nspeed equ 26\n")?;

    let arguments = "--headless -n -i NONE -u init.lua asm/main.asm -S session.lua";
    let mut nvim = scratch.command("nvim", &Vec::from_iter(arguments.split(' ')));
    let own = tools::target_folder()?.join("debug");
    let others = env::var_os("PATH").unwrap_or_default();
    nvim.env("PATH", env::join_paths([own].into_iter().chain(env::split_paths(&others)))?);
    nvim.envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|it| (it, scratch.path("home"))));
    let output = tools::succeed(&mut nvim)?;
    let printed = tools::text(&output.stdout) + &tools::text(&output.stderr);
    for wanted in [
        "diagnostic 2 sped: undefined symbol `sped`",
        "definition lib.inc 1",
        "; Steps a frame.",
        "`speed` = $1A (26)",
    ] {
        ensure!(printed.contains(wanted), "`{wanted}` is missing from:\n{printed}");
    }
    Ok(())
}
