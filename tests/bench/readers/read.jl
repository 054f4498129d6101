# For each line on stdin, reads the array at the root of STORE, and prints the seconds and the sum.
using LibZarr

read_all(url) = zarr_open(store -> Array(store[""]), url)

function report(url)
    seconds = @elapsed values = read_all(url)
    println(seconds, " ", sum(Float64, values))
    flush(stdout)
end

for _ in eachline(stdin)
    GC.gc()  # as in C, releasing the last buffer is not timed
    report(only(ARGS))
end
