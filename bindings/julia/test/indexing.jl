# An Array in memory tells what each index must do.

"Has a `copyto!` of its own, as a sparse matrix does."
struct Sevens <: AbstractVector{Int} end
Base.size(::Sevens) = (2,)
Base.getindex(::Sevens, ::Int) = 7
Base.copyto!(out::AbstractVector, ::Sevens) = fill!(out, 7)

in_memory() do store
    plain = reshape(collect(1:60), 5, 4, 3)
    array = create_array(store, "a", plain; chunks=(2, 3, 2))
    points = [CartesianIndex(5, 1, 2), CartesianIndex(1, 4, 3)]

    @testset "$(first(repr(index), 60))" for index in Any[
        (2, 3, 1), (:, :, 2), (2:4, 4:-2:1, :), ([5, 1, 1], 2, [3, 1]), ([1 2; 3 5], :, 1),
        ([true, false, true, false, true], :, 3), (plain .% 7 .== 0,), (plain[:, :, 1] .> 17, 2:3),
        (points,), (CartesianIndex(2, 2), :), (CartesianIndices((2:3, 1:2)), 3), (2, [CartesianIndex(4, 1)]),
        (17,), (:,), (9:7:50,), (2, 3, :, 1, 1:1), (2, 3, 1, [1, 1]), (9:8, :, 1), (Int[],), (0x02:0x03, Int8(1), 1),
    ]
        expected = plain[index...]
        @test array[index...] == expected
        @test typeof(array[index...]) == typeof(expected)
        @test Array(view(array, index...)) == view(plain, index...)
        changed = copy(plain)
        view(changed, index...) .= -expected
        array[index...] = -expected
        @test Array(array) == changed
        array[:] = plain
    end

    @testset "views of views" begin
        for outer in Any[(5:-2:1, 2, :), ([4, 1, 2], 2:4, 3), ([1 2 3; 7 9 8; 60 4 5],)],
            inner in Any[(2:3, [3, 1]), (2, :), (4:8,), (3, 2, [1, 1])]

            @test view(array, outer...)[inner...] == plain[outer...][inner...]
        end
        @test view(array, 2:2, :, 1)[[1, 1], 2] == [7, 7]
        @test reshape(array, 10, :)[3:7, 5] == reshape(plain, 10, :)[3:7, 5]
        @test vec(array)[end] == 60
        @test_throws DimensionMismatch reshape(array, 7, 7)
    end

    @testset "memory of any layout" begin
        halo = zeros(Int, 7, 6)
        copyto!(view(halo, 6:-1:2, 2:5), view(array, :, :, 2))
        @test halo[6:-1:2, 2:5] == plain[:, :, 2] && sum(halo) == sum(plain[:, :, 2])
        array[:, :, 1] = view(halo, 6:-1:2, 2:5)
        array[1:4, :, 3] = plain[1:4, :, 1]'
        array[1:4] = view(halo, 6:-1:5, 4:5)
        @test array[:, 2:4, 1] == plain[:, 2:4, 2] && array[1:4] == [31, 32, 36, 37]
        @test array[1:4, :, 3] == plain[1:4, :, 1]'
        @test copyto!(zeros(Int, 4), 2, array, 21, 2) == [0, 21, 22, 0]
        @test copyto!(zeros(Int, 3), view(array, 21:22)) == [21, 22, 0]
        @test copyto!(array, [7, 8])[1:3] == [7, 8, 36]
        @test_throws BoundsError copyto!(zeros(59), array)
        @test_throws BoundsError copyto!(array, zeros(61))
    end

    @testset "values with a copyto! of their own" begin
        sevens = create_array(store, "sevens", Sevens())
        sevens .= Sevens()
        sevens[:] = Sevens()
        @test sevens == [7, 7]
    end

    @testset "bad indices change nothing" begin
        before = Array(array)
        for index in Any[(6, 1, 1), (0,), (61,), (1, 1), (:, 0:2, 1), (1, 1, 1, 2), ([true], 1, 1)]
            @test_throws BoundsError array[index...]
        end
        @test_throws ArgumentError array[1.5, 1, 1]
        @test_throws ArgumentError array[:, 1, 1] = 0
        @test_throws DimensionMismatch array[:, :, 1] = zeros(Int, 4, 5)
        @test_throws DimensionMismatch array[:, 1, 1] = [1, 2]
        @test_throws DimensionMismatch array .= zeros(Int, 4)
        @test Array(array) == before
    end

    @testset "more elements than an Int can count" begin
        vast = create_array(store, "vast", Int, 2^40, 2^40; chunks=(2, 2))
        vast[end, end] = 1
        @test vast[end-1:end, end] == [0, 1]
        @test_throws OverflowError length(vast)
        @test_throws OverflowError vast[:]
    end

    @testset "no axes, and no elements" begin
        scalar = create_array(store, "scalar", Float64)
        scalar[] = 1
        scalar .+= [1]
        scalar .+= 1
        @test scalar[] == scalar[1] == sum(scalar) == only(collect(scalar)) == iterate(scalar)[1] == scalar .+ 0 == 3
        empty = create_array(store, "empty", Int, 3, 0)
        empty .+= 1
        @test size(Array(empty)) == size(empty .+ 1) == (3, 0)
        @test sum(empty) == 0 && isnothing(iterate(empty))
    end
end
