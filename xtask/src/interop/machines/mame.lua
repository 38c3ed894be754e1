-- After a second, writes the screen and the first byte of RAM to files, and ends MAME.
local frames = 0
emu.register_frame_done(function()
  frames = frames + 1
  if frames ~= 60 then return end
  local screen, file = manager.machine.screens[":screen"], io.open("screen.txt", "w")
  local pixels = screen:pixels()
  for y = 0, screen.height - 1 do
    for x = 0, screen.width - 1 do
      file:write((string.unpack("I4", pixels, 4 * (y * screen.width + x) + 1)), " ")
    end
    file:write("\n")
  end
  file:close()
  file = io.open("ram.txt", "w")
  file:write(manager.machine.devices[":maincpu"].spaces["program"]:read_u8(0xC000))
  file:close()
  -- The usual way out crashes some versions while they free this script.
  os.exit(0)
end)
