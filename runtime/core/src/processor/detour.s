// A detour to one entry: see `sengi_abi::entry`.

.if {releases}
    // Most releases free nothing, and so need no registers.
    cmp qword ptr [rsp + 8], {counted}
    jb 2f
    mov rax, [rsp + 16]
    cmp dword ptr [rax], 1
    je 3f
    sub dword ptr [rax], 1
2:
    cmp byte ptr [rip + {pending}], 0
    ret 16
3:
.endif

    push rbp
    mov rbp, rsp
.irp register, rdi, rsi, rdx, rcx, r8, r9, r10, r11
    push \register
.endr

    and rsp, -16
    cmp qword ptr [rip + {surveyed}], 0
    jne 5f
4:

    // The seventh argument and those after it go on the stack, which must stay aligned.
.if ({arguments} > 6) && ({arguments} % 2)
    push rax
.endif
.irp number, 11, 10, 9, 8, 7, 6
.if {arguments} > \number
    push qword ptr [rbp + 16 + 8 * \number]
.endif
.endr
.set .Lnumber, 0
.irp register, rdi, rsi, rdx, rcx, r8, r9
.if {arguments} > .Lnumber
    mov \register, [rbp + 16 + 8 * .Lnumber]
.endif
.set .Lnumber, .Lnumber + 1
.endr
    call {entry}

.set .Lkept, 0
.if ({results} == 2) && ({arguments} > 0)
    mov [rbp + 8 + 8 * {arguments}], rdx
.set .Lkept, 1
.endif
.set .Lnumber, 1
.irp register, rdi, rsi, rdx, rcx, r8, r9, r10, r11
    mov \register, [rbp - 8 * .Lnumber]
.set .Lnumber, .Lnumber + 1
.endr
    cmp byte ptr [rip + {pending}], 0
    leave
    ret 8 * ({arguments} - .Lkept)

5:
    lea rdi, [rbp + 8]
    push {arguments}
    pop rsi
    call {note}
    jmp 4b
