; Decompressors for ZX0, version 2, forward. Each is `zx0.unpack`, and can run from ROM.
;
; A stream starts with literals. After them a 0 bit means a copy from the last offset, and after a
; copy it means literals. A 1 bit always means a copy from a new offset. A number starts as 1 and
; gains a binary digit after each 0 bit, until a 1 bit ends it.
;
; The unread bits of a byte are followed by a 1, so the byte is used up when a shift leaves zero.
; Bits come in pairs, and that can only happen at the bit that could end a number.
;
; Offsets are kept negative. The digits of an offset's high part are stored inverted, so reading
; them onto $FE gives its complement. The high part 256 ends the stream.

        ifndef zx0.unpack
        module zx0

        if $iscpu("6502")
          if $defined(region zp)
            section variables in zp, optional
variables:  ds 9
            endsection
          elif $defined(zx0_variables)
variables   equ zx0_variables
          else
            error "the decompressor needs 9 bytes of the zero page: declare the region `zp`, or define `zx0_variables` as their address"
variables   equ 0
          endif
source  equ variables
target  equ variables+2
from    equ variables+4
offset  equ variables+6
bits    equ variables+8
        endif

        if $defined(region code)
        section unpack in code, optional
        endif

        if $iscpu("z80") || $iscpu("sm83")

; Unpacks from HL to DE, and leaves each just past its data. Changes AF and BC.
unpack  proc
        ld bc,-1
        push bc                 ; the offset stays on the stack
        ld a,$80
.literals:
        call .number
        if $iscpu("z80")
          ldir
        else
          call .move
        endif
        add a,a
        jr c,.new_offset
        call .number
.copy:
        if $iscpu("z80")
          ex (sp),hl
          push hl
          add hl,de
          ldir
          pop hl
          ex (sp),hl
        else
          push hl
          push af
          ld hl,sp+4
          ld a,(hl+)
          ld h,(hl)
          ld l,a
          pop af
          add hl,de
          call .move
          pop hl
        endif
        add a,a
        jr nc,.literals
.new_offset:
        pop bc
        ld c,$fe
        call .more
        inc c
        ret z
        ld b,c
        ld c,(hl)
        inc hl
        scf
        rr b
        rr c                    ; the lowest bit is the first of the length
        push bc
        ld bc,1
        call nc,.digit
        inc bc
        jr .copy

; Reads a number into BC.
.number:
        ld bc,1
.more:  add a,a
        jr nz,.have_bit
        ld a,(hl)
        inc hl
        rla
.have_bit:
        ret c
.digit: add a,a
        rl c
        rl b
        jr .more

        if $iscpu("sm83")
; What LDIR does on the Z80.
.move:  push af
.byte:  ld a,(hl+)
        ld (de),a
        inc de
        dec bc
        ld a,b
        or c
        jr nz,.byte
        pop af
        ret
        endif
        endp

        elif $iscpu("6502")

; Unpacks from the address in `source` to that in `target`, and leaves each just past its data.
; Changes A, X, Y and the flags. Decimal mode must be off.
unpack  proc
        lda #$ff
        sta offset
        sta offset+1
        lda #$80
        sta bits
.literals:
        jsr .number
        pha
        lda source
        sta from
        lda source+1
        sta from+1
        pla
        jsr .move
        tya
        clc
        adc from
        sta source
        lda from+1
        adc #0
        sta source+1
        asl bits
        bcs .new_offset
        jsr .number
.copy:  pha
        clc
        lda target
        adc offset
        sta from
        lda target+1
        adc offset+1
        sta from+1
        pla
        jsr .move
        asl bits
        bcc .literals
.new_offset:
        lda #$fe
        jsr .more
        adc #0                  ; the carry is set
        beq .return
        sec
        ror a
        sta offset+1
        jsr .next_byte
        ror a                   ; the lowest bit is the first of the length
        sta offset
        lda #1
        ldx #0
        bcs .length
        jsr .digit
.length:
        adc #0                  ; the carry is set
        bcc .copy
        inx
        bcs .copy

; Reads a number, with its low byte in A and its high byte in X. Sets the carry.
.number:
        lda #1
        ldx #0
.more:  asl bits
        bne .have_bit
        pha
        jsr .next_byte
        rol a
        sta bits
        pla
.have_bit:
        bcs .return
.digit: asl bits
        rol a
        tay
        txa
        rol a
        tax
        tya
        jmp .more

; Keeps the carry.
.next_byte:
        ldy #0
        lda (source),y
        inc source
        bne .return
        inc source+1
.return:
        rts

; Copies X pages and A bytes. Afterwards `from` plus Y is the next byte to read.
.move:  ldy #0
        pha
        txa
        beq .rest
.page:  lda (from),y
        sta (target),y
        iny
        bne .page
        inc from+1
        inc target+1
        dex
        bne .page
.rest:  pla
        beq .return
        tax
.byte:  lda (from),y
        sta (target),y
        iny
        dex
        bne .byte
        tya
        clc
        adc target
        sta target
        bcc .return
        inc target+1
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
