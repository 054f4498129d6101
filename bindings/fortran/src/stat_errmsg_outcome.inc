! For a procedure that keeps its first failure in `outcome`, and ends with outcome%report(stat, errmsg).
include "stat_errmsg.inc"
type(zarr_outcome) :: outcome
