! The last two arguments of every procedure that can fail. outcome.f90 says what they receive.
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
