# Writes to FOLDER an overlay for `go build` that makes the Go runtime a better guest in a host program,
# in the ways for which it has no setting. It runs at each build, because Go may have been updated.
execute_process(COMMAND ${GO} env GOROOT OUTPUT_VARIABLE root OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)

# Go refuses to overlay files in its module cache, where it keeps the toolchains that it downloads.
# So the core is built with this link as GOROOT.
file(MAKE_DIRECTORY ${FOLDER})
file(CREATE_LINK ${root} ${FOLDER}/go SYMBOLIC)

# patch(FILE OLD NEW [OLD NEW]...)
function(patch file)
    file(READ ${root}/src/${file} text)
    while(ARGN)
        list(POP_FRONT ARGN old new)
        string(FIND "${text}" "${old}" found)
        if(found LESS 0)
            message(WARNING "This Go has no `${old}` in ${file}: run the tests in tests/host")
        endif()
        string(REPLACE "${old}" "${new}" text "${text}")
    endwhile()
    cmake_path(GET file FILENAME name)
    file(WRITE ${FOLDER}/${name}.patched "${text}")
    list(APPEND entries "\"${FOLDER}/go/src/${file}\": \"${FOLDER}/${name}.patched\"")
    set(entries ${entries} PARENT_SCOPE)
endfunction()

patch(runtime/signal_unix.go
    # Unblock no signal, on the host's threads or on Go's, so that sigwait and signalfd get them all.
    "if !blockableSig(uint32(i)) {" "if false {"
    # Handle faults alone, and leave the host's other handlers as they are.
    " && sig != _SIGPIPE && sig != sigPreempt {" " {"
    "setsigstack(i)" "// no SA_ONSTACK"
    # Outside Go code, a fault has the effect that it would have without Go.
    "if atomic.Load(&handlingSig[sig]) == 0 || !signalsOK {"
    "if getg() == nil || getg().m.curg == nil || getg().m.isExtraInC || getg().m.incgo || !signalsOK {")

# A handler without SA_ONSTACK runs on the stack of the goroutine that it interrupts. Leave it room
# there, as Go does on systems that have no signal stacks.
patch(runtime/stack.go "stackSystem = " "stackSystem = 96<<10 + ")

# The first free on a thread gives it an arena of the C library's, which takes 64 MiB of address space.
# Go's threads seldom end, so each keeps the few bytes that started it.
patch(runtime/cgo/gcc_linux_amd64.c "free(v)" "(void)v")

# Leave the host's limit on open files alone.
patch(syscall/rlimit.go "lim.Cur < lim.Max-1 {" "false {")

list(JOIN entries ", " entries)
file(WRITE ${FOLDER}/overlay.json "{\"Replace\": {${entries}}}\n")
