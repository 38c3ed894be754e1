# Writes the text on the screen to a file once the cartridge has had time to start.
set throttle off
after time 10 {
    set file [open screen.txt w]
    catch {puts $file [get_screen]}
    close $file
    exit
}
