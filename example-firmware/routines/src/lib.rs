//! An assembly library. Its files are in `asm/`.

#![no_std]
