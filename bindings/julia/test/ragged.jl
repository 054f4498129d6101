in_memory() do store
    @testset "rows of one type" begin
        rows = create_ragged(store, "plain", Int32; chunk=4, codec="zstd", attrs=(about="x",))
        @test rows isa AbstractVector{Vector{Int32}} && isempty(rows)
        append!(push!(rows, [1, 2]), [[], 3:5])
        append!(rows, [6.0, 7.0]; lengths=[1, 1])
        @test rows == collect(open_ragged(store, "plain")) == [[1, 2], [], [3, 4, 5], [6], [7]]
        @test rows[end] == [7] && rows[[3, 1]] == [[3, 4, 5], [1, 2]]
        @test read(rows, 2:4) == (values=[3, 4, 5, 6], lengths=[0, 3, 1])
        @test rows.attrs["about"] == "x"
        @test_throws BoundsError rows[6]
        @test_throws InexactError push!(rows, [0.5])
        @test_throws ArgumentError append!(rows, [1, 2])
        @test status(() -> append!(rows, [1, 2]; lengths=[3, -1])) == :invalid_argument
        @test refresh!(truncate(rows, 1)) == [[1, 2]]
    end

    @testset "named fields" begin
        spectra = create_ragged(store, "spectra", (mass=Float64, count=UInt32))
        push!(spectra, (count=[7, 1], mass=[12, 16]))
        append!(spectra, (mass=[14.0], count=[3]); lengths=[0, 1])
        @test spectra[1] == (mass=[12, 16], count=[7, 1])
        @test read(spectra, :count) == (values=[7, 1, 3], lengths=[2, 0, 1])
        @test_throws DimensionMismatch push!(spectra, (mass=[1.0], count=[1, 2]))
        @test_throws ArgumentError push!(spectra, (mass=[1.0],))
        @test_throws ArgumentError create_ragged(store, "words", String)
        @test status(() -> read(spectra, "charge")) == :not_found
    end

    @testset "more rows than one block" begin
        rows = append!(create_ragged(store, "long", Int), 1:1030; lengths=ones(Int, 1030))
        @test only.(rows) == 1:1030
    end
end
