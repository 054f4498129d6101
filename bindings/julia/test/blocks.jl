# Counts the calls into the library, by putting a counter in place of its functions.

using Statistics

const MOVES, SHAPES = Ref(0), Ref(0)
const REAL = Dict{Symbol,Ptr{Cvoid}}()

for name in (:zarr_array_read_selection, :zarr_array_write_selection)
    @eval function $name(array, selection, type, buffer, bytes)
        MOVES[] += 1
        real = REAL[$(QuoteNode(name))]
        return @ccall $(Expr(:$, :real))(
            array::Ptr{Cvoid}, selection::Ptr{Cvoid}, type::Int32, buffer::Ptr{Cvoid}, bytes::Csize_t)::Int32
    end
end

function zarr_array_shape(array, rank, out)
    SHAPES[] += 1
    real = REAL[:zarr_array_shape]
    return @ccall $real(array::Ptr{Cvoid}, rank::Int32, out::Ptr{Cvoid})::Int32
end

const COUNTERS = (
    zarr_array_read_selection=@cfunction(
        zarr_array_read_selection, Int32, (Ptr{Cvoid}, Ptr{Cvoid}, Int32, Ptr{Cvoid}, Csize_t)),
    zarr_array_write_selection=@cfunction(
        zarr_array_write_selection, Int32, (Ptr{Cvoid}, Ptr{Cvoid}, Int32, Ptr{Cvoid}, Csize_t)),
    zarr_array_shape=@cfunction(zarr_array_shape, Int32, (Ptr{Cvoid}, Int32, Ptr{Cvoid})),
)

"Gives `f()`, and how many reads and writes it took."
function counted(f)
    slot(name) = view(LibZarr.C.ADDRESSES, findfirst(==(name), LibZarr.C.NAMES))
    MOVES[] = SHAPES[] = 0
    for (name, counter) in pairs(COUNTERS)
        REAL[name], slot(name)[] = slot(name)[], counter
    end
    try
        result = f()
        @test SHAPES[] <= 20 + 6 * MOVES[]
        return result, MOVES[]
    finally
        foreach(name -> slot(name)[] = REAL[name], keys(COUNTERS))
    end
end

# A block holds 60 of the 240 elements. That is 4 blocks of two chunks, or 4 blocks in order.
in_memory(; block_bytes=60 * 8) do store
    plain = reshape([(37i) % 241 for i in 1:240], 6, 10, 4)
    array = create_array(store, "a", plain; chunks=(3, 5, 2))
    box = CartesianIndices((2:3, 5:7, 1:4))

    @testset "$about takes $calls" for (about, calls, f) in Any[
        ("an element", 1, x -> x[2, 3, 4]),
        ("steps and vectors", 1, x -> x[1:2:5, [9, 2], :]),
        ("a mask", 1, x -> x[plain .> 99]),
        ("a view of a view", 1, x -> collect(view(view(x, :, 2:9, :), 2:3, :, 4))),
        ("collect", 1, collect),
        ("copy", 1, copy),
        ("Array{Float32}", 1, Array{Float32}),
        ("copyto!", 1, x -> copyto!(zeros(Int, 240), x)),
        ("permutedims", 1, x -> permutedims(x, (3, 1, 2))),
        ("cumsum", 1, x -> cumsum(x; dims=3)),
        ("reverse", 1, x -> reverse(vec(x))),
        ("replace", 1, x -> replace(x, 37 => 0)),
        ("mapslices", 1, x -> mapslices(sum, x; dims=3)),
        ("argmax with dims", 1, x -> argmax(x; dims=3)),
        ("cat", 2, x -> cat(x, x; dims=3)),
        ("an assignment to memory", 1, x -> setindex!(zero(plain), x, :, :, :)),
        ("copyto! of a box", 1, x -> copyto!(zero(plain), CartesianIndices((2, 3, 4)), x, box)),
        ("a product", 1, x -> view(x, :, :, 1) * collect(1:10)),
        ("copy of an adjoint", 1, x -> copy(view(x, :, :, 1)')),
        ("a broadcast with an adjoint", 2, x -> view(x, :, 1, 1) .+ view(x, 1, :, 1)'),
        ("sum", 4, sum),
        ("sum of vec", 4, x -> sum(abs2, vec(x); init=7)),
        ("sum of a view", 4, x -> sum(view(x, :, 3:10, 2:4))),
        ("sum with dims", 4, x -> sum(x; dims=(1, 3))),
        ("sum!", 4, x -> sum!(zeros(Int, 6, 1), x)),
        ("maximum with dims and init", 4, x -> maximum(x; dims=2, init=220)),
        ("maximum!", 5, x -> maximum!(zeros(Int, 6, 1), x)),
        ("minimum", 4, minimum),
        ("extrema", 4, extrema),
        ("count", 4, x -> count(isodd, x)),
        ("all", 4, x -> all(>(0), x)),
        ("findmax", 4, findmax),
        ("a reduction that keeps the order", 4, x -> mapreduce(string, *, x)),
        ("the same with dims", 4, x -> mapreduce(string, *, x; dims=(2, 3), init="")),
        ("==", 4, x -> x == plain),
        ("iteration", 4, x -> [value for value in x]),
        ("iteration over vec", 4, x -> [value for value in vec(x)]),
        ("map", 4, x -> map(-, x)),
        ("a broadcast", 4, x -> 2 .* x .+ plain .- (1:10)' .+ (1, 2, 3, 4, 5, 6)),
        ("a broadcast whose type widens", 4, x -> (value -> value == plain[end] ? missing : value).(x)),
        ("a broadcast of two", 8, x -> x .> view(x, :, 1, 1)),
        ("a broadcast into memory", 4, x -> zeros(6, 10, 4) .= x ./ 2),
    ]
        result, moves = counted(() -> f(array))
        @test isequal(result, f(plain))
        @test moves == calls
    end

    @testset "$about takes $calls" for (about, calls, f!) in Any[
        ("setting steps and vectors", 1, x -> x[1:2:5, [9, 2], 1] = [1 2; 3 4; 5 6]),
        ("fill!", 1, x -> fill!(x, 3)),
        ("a scalar under a mask", 1, x -> x[plain .> 99] .= 0),
        (".= of an array", 1, x -> x .= reverse(plain)),
        (".= of a column", 4, x -> x .= 1:6),
        (".= of scalars", 4, x -> x .= .-(1)),
        (".+=", 8, x -> x .+= plain),
        (".+= on a view", 8, x -> @views x[:, :, :] .+= 1),
        ("a shift within the array", 2, x -> @views x[:, :, 2:4] .= x[:, :, 1:3]),
        ("a broadcast over its own reverse", 9, x -> x .-= view(x, :, :, 4:-1:1)),
    ]
        expected = copy(plain)
        f!(expected)
        copyto!(array, plain)
        @test counted(() -> f!(array))[2] == calls
        @test Array(array) == expected
    end

    @testset "std with dims takes two passes" begin
        copyto!(array, plain)
        result, moves = counted(() -> std(array; dims=(1, 3)))
        @test result ≈ std(plain; dims=(1, 3)) && moves <= 9
    end

    @testset "from one stored array to another" begin
        copyto!(array, plain)
        copied, moves = counted(() -> create_array(store, "b", array; chunks=(3, 5, 2)))
        @test moves == 8 && Array(copied) == plain
        copied .= view(store["b"], :, :, 4:-1:1) .+ 0  # the same array through another handle
        @test Array(copied) == plain[:, :, 4:-1:1]
    end

    @testset "a broadcast into memory that it also reads" begin
        out = copy(plain)
        out .= array .+ view(out, :, :, 4:-1:1)
        @test out == plain .+ plain[:, :, 4:-1:1]
    end

    @testset "showing reads nothing" begin
        @test counted(() -> [repr("text/plain", array), repr(view(array, 1, :, :)), string(array)])[2] == 0
    end
end
