"""Runs a program in an emulator, and prints its screen or a part of its memory."""

import sys


def show_picture(rows):
    """Prints the smallest box around the pixels that differ from the background."""
    blank = rows[len(rows) // 4][len(rows[0]) // 4]
    lines = ["".join("." if pixel == blank else "#" for pixel in row) for row in rows]
    lines = [line for line in lines if "#" in line]
    left = min(line.index("#") for line in lines)
    right = max(line.rindex("#") for line in lines)
    print("\n".join(line[left : right + 1] for line in lines))


def gameboy(path, address=None):
    from pyboy import PyBoy

    console = PyBoy(path, window="null", sound_emulated=False, log_level="ERROR")
    console.tick(300)
    if address:
        print(console.memory[int(address)])
    else:
        show_picture(console.screen.ndarray.tolist())


def nes(path, address=None):
    from cynes import NES

    console = NES(path)
    frame = console.step(30)
    if address:
        print(console[int(address)])
    else:
        show_picture(frame.tolist())


def picture(path):
    """A screen that another emulator has written as numbers."""
    show_picture([line.split() for line in open(path)])


def spectrum(path):
    """Reads the top row of a snapshot's screen by the font of the ROM."""
    from skoolkit import ROM48, read_bin_file
    from skoolkit.snapshot import Snapshot

    screen, font = Snapshot.get(path).ram(), read_bin_file(ROM48)[0x3D00:]
    letters = {bytes(font[8 * code : 8 * code + 8]): chr(32 + code) for code in range(96)}
    for row in range(8):
        cells = (bytes(screen[32 * row + column : 0x800 : 0x100]) for column in range(32))
        print("".join(letters.get(cell, "?") for cell in cells).rstrip())


def z80(path, load, entry, screen):
    """Runs a raw image on a bare CPU, and prints the first bytes of the screen."""
    from skoolkit.simulator import Simulator

    memory, image = [0] * 0x10000, open(path, "rb").read()
    memory[int(load) : int(load) + len(image)] = image
    cpu = Simulator(memory, {"PC": int(entry)})
    for _ in range(1000):
        cpu.run()
    print(list(memory[int(screen) : int(screen) + 6]))


def c64(path, offset, load, entry):
    """Runs a file's image on a bare CPU, whose KERNAL only returns, and prints what CHROUT got."""
    from py65.devices.mpu6502 import MPU

    cpu, image, printed = MPU(pc=int(entry)), open(path, "rb").read()[int(offset) :], bytearray()
    cpu.memory[int(load) : int(load) + len(image)] = image
    cpu.memory[0xE000:] = [0x60] * 0x2000
    for _ in range(1000):
        if cpu.pc == 0xFFD2:
            printed.append(cpu.a)
        if cpu.step().pc < 0x200:
            break
    print(list(printed))


globals()[sys.argv[1]](*sys.argv[2:])
