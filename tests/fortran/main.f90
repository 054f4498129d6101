! Runs one suite, or one side of a test in test_fortran.py: fortran_test NAME [STORE FORMAT]
program main
  use checks
  use test_arrays
  use test_attributes
  use test_copies
  use test_datasets
  use test_handles
  use test_kinds
  use test_labels
  use test_peers
  use test_ragged
  use test_restarts
  use test_sections
  use test_streams
  implicit none
  character(4096) :: name, path, format

  call get_command_argument(1, name)
  call get_command_argument(2, path)
  call get_command_argument(3, format)
  select case (name)
  case ("arrays"); call run_arrays()
  case ("attributes"); call run_attributes()
  case ("copies"); call run_copies()
  case ("datasets"); call run_datasets()
  case ("handles"); call run_handles()
  case ("kinds"); call run_kinds()
  case ("labels"); call run_labels()
  case ("ragged"); call run_ragged()
  case ("restarts"); call run_restarts()
  case ("sections"); call run_sections()
  case ("streams"); call run_streams()
  case ("fail_without_stat"); call fail_without_stat()
  case ("write_for_peers"); call write_for_peers(path, index("123", trim(format)))
  case ("extend_xarray"); call extend_xarray(path)
  case ("read_awkward"); call read_awkward(path)
  end select
  print '(i0, a, i0, a)', checks_failed, " of ", checks_made, " checks failed"
  if (checks_failed > 0 .or. checks_made == 0) error stop 1
end program
