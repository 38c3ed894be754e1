; Decompressors for ZX0, version 2, forward. Each is `zx0.unpack`, and can run from ROM.
;
; A stream starts with literals. After them a 0 bit means a copy from the last offset, and after a
; copy it means literals. A 1 bit always means a copy from a new offset. A number starts as 1 and
; gains a binary digit after each 0 bit, until a 1 bit ends it.
;
; A new offset is a number with inverted digits, which counts blocks of 128 bytes, and then a byte.
; That byte's lowest bit is the first of the length. 256 blocks end the stream.
;
; The routines keep the gap, which is the offset less one. The unread bits of a byte are followed
; by a 1, so the byte is used up when a shift leaves zero.

        ifndef zx0.unpack
        module zx0

        if $iscpu("6502")
          if $defined(region zp)
            section variables in zp, optional
variables:  ds 11
            endsection
          elif $defined(zx0_variables)
variables   equ zx0_variables
          else
            error "the decompressor needs 11 bytes of the zero page: declare the region `zp`, or define `zx0_variables` as their address"
variables   equ 0
          endif
source  equ variables
target  equ variables+2
from    equ variables+4
gap     equ variables+6
count   equ variables+8
bits    equ variables+10
        endif

        if $defined(region code)
        section unpack in code, optional
        endif

        if $iscpu("z80") || $iscpu("sm83")

; Unpacks from HL to DE, and leaves each just past its data. Changes AF and BC.
unpack  proc
        ld a,$80                ; the unread bits
        ld bc,0
        push bc                 ; the gap
.literals:
        call .number
        call .move
        call .bit
        jr c,.new_gap
        call .number
.copy:  push hl
        push af
        ld hl,4
        add hl,sp
        scf                     ; HL = DE - gap - 1
        ld a,e
        sbc a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        ld a,d
        sbc a,h
        ld h,a
        pop af
        call .move
        pop hl
        call .bit
        jr nc,.literals
.new_gap:
        pop bc
        ld b,1
.blocks:
        call .bit
        jr c,.rest
        call .bit
        ccf
        rl b
        jr nc,.blocks           ; at 256, only the bit that ends the number is left

; Reads a bit into the carry.
.bit:   add a,a
        ret nz
        ld a,(hl)
        inc hl
        adc a,a
        ret

.rest:  push af
        ld a,(hl)
        inc hl
        cpl
        ld c,a
        pop af
        dec b
        srl b
        rr c
        push bc
        ccf
        call .begun
        inc bc
        jr .copy

; Reads a number into BC. At `.begun` its first bit is in the carry.
.number:
        call .bit
.begun: ld bc,1
.digit: ret c
        call .bit
        rl c
        rl b
        call .bit
        jr .digit

; Copies BC bytes from HL to DE, and keeps A.
.move:
        if $iscpu("z80")
          ldir
        else
          push af
.byte:    ld a,(hl+)
          ld (de),a
          inc de
          dec bc
          ld a,b
          or c
          jr nz,.byte
          pop af
        endif
        ret
        endp

        elif $iscpu("6502")

; Unpacks from the address in `source` to that in `target`, and leaves each just past its data.
; Changes A, X, Y and the flags. Decimal mode must be off.
unpack  proc
        ldy #0                  ; for good
        sty gap
        sty gap+1
        lda #$80
        sta bits
.literals:
        jsr .number
.literal:
        jsr .get
        jsr .put
        bne .literal
        jsr .bit
        bcs .new_gap
        jsr .number
.copy:  clc                     ; from = target - gap - 1
        lda target
        sbc gap
        sta from
        lda target+1
        sbc gap+1
        sta from+1
.byte:  lda (from),y
        inc from
        bne .fetched
        inc from+1
.fetched:
        jsr .put
        bne .byte
        jsr .bit
        bcc .literals
.new_gap:
        ldx #1
.blocks:
        jsr .bit
        bcs .rest
        jsr .bit
        txa
        rol a
        eor #1
        tax
        bcc .blocks             ; at 256, only the bit that ends the number is left

; Reads a bit into the carry.
.bit:   asl bits
        bne .return
        jsr .get
        rol a
        sta bits
.return:
        rts

.rest:  dex
        txa
        lsr a
        sta gap+1
        jsr .get
        ror a
        eor #$7f
        sta gap
        jsr .begun
        inc count
        bne .copy
        inc count+1
        jmp .copy

; Reads a number into `count`. At `.begun` its first bit is in the carry.
.number:
        jsr .bit
.begun: lda #1
        sta count
        sty count+1
.digit: bcs .return
        jsr .bit
        rol count
        rol count+1
        jsr .bit
        jmp .digit

; Reads a byte into A, and keeps the carry.
.get:   lda (source),y
        inc source
        bne .return
        inc source+1
        rts

; Writes A, and sets Z if that was the last of `count` bytes.
.put:   sta (target),y
        inc target
        bne .written
        inc target+1
.written:
        lda count
        bne .low
        dec count+1
.low:   dec count
        bne .return
        lda count+1
        rts
        endp

        else
        error "there are ZX0 decompressors only for the Z80, the SM83 and the 6502"
        endif

        if $defined(region code)
        endsection
        endif

        endmodule
        endif
