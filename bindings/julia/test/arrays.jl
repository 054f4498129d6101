in_memory() do store
    @testset "settings are in Julia's order, and the metadata in C's" begin
        array = create_array(store, "t", Float32, 8, 6, 5; chunks=(2, :, 1), shards=(4, :, 2), codec="zstd:5",
                             fill_value=-1, dimension_names=(:lon, nothing, "time"), attrs=Dict("units" => "K"))
        @test array isa AbstractArray{Float32,3}
        @test (size(array), array.chunks, array.shards) == ((8, 6, 5), (2, 6, 1), (4, 6, 2))
        @test array.dimension_names == ("lon", nothing, "time")
        @test array.fill_value === array[1] === -1.0f0
        @test array.metadata["shape"] == [5, 6, 8]
        @test array.metadata["dimension_names"] == ["time", nothing, "lon"]
        @test repr(array) == "8×6×5 ZarrArray{Float32, 3} \"t\""
        @test repr("text/plain", array) == """
            8×6×5 ZarrArray{Float32, 3} "t"
              dimensions  lon, -, time
              chunks      2×6×1
              shards      4×6×2
              codec       $(array.codec)
              :units      "K\""""
        @test startswith(array.codec, "zstd")
        @test all(name -> hasproperty(array, name), (:attrs, :chunks, :path))
        @test create_array(store, "copy"; metadata=array.metadata).shards == (4, 6, 2)
        @test size(create_array(store, "t", Float32, 1, 1, 1; exist_ok=true)) == (8, 6, 5)
        @test status(() -> create_array(store, "t", Int, 8, 6, 5; exist_ok=true)) == :exists
        @test status(() -> create_array(store, "bad", Int, 4; codec="nonesuch")) == :unsupported
        @test_throws ArgumentError create_array(store, "bad", Int, -4)
        @test_throws MethodError create_array(store, "bad", Int, 4; chunk=2)
        @test !haskey(store, "bad")
    end

    @testset "format 2, and a rectilinear grid" begin
        old = create_array(zarr_open("memory://", "w"), "", Int, 2, 2; format=2, fill_value=nothing, key_style="0/0")
        @test (old.format, old.fill_value, old.shards, chunk_key(old, (1, 1))) == (2, nothing, nothing, "0/0")
        months = create_array(store, "months", Int, 2, 90; chunk_lengths=Dict(2 => [31, 28, 31]))
        @test months.chunks == (2, nothing)
        @test chunk_ranges(months, (1, 2)) == (1:2, 32:59)
    end

    @testset "resize and append" begin
        array = create_array(store, "grows", [1 2; 3 4]; chunks=(2, 2))
        other = store["grows"]
        append!(append!(array, [5, 6]), [7.0 8 9]; dims=1)
        @test other == [1 2 5; 3 4 6; 7 8 9]
        @test_throws DimensionMismatch append!(array, ones(Int, 2, 3))
        @test_throws ArgumentError append!(array, [1, 2, 3]; dims=3)
        @test resize!(resize!(array, 1, 2), (2, 2)) == [1 2; 0 0]
        @test status(() -> resize!(array, 2)) == :invalid_argument
        series = create_array(store, "series", Int, 0)
        @test append!(push!(series, 1), (2, 3)) == [1, 2, 3]
    end

    @testset "chunks by index and by key" begin
        array = create_array(store, "chunked", UInt8, 3, 5; chunks=(2, 2), codec="none")
        @test chunk_indices(array) == CartesianIndices((2, 3))
        @test chunk_key(array, (1, 3)) == "c/2/0" && chunk_index(array, "2.0") == CartesianIndex(1, 3)
        write_chunk!(array, "c/1/0", [1 3; 2 4])
        @test array[chunk_ranges(array, (1, 2))...] == read_chunk(array, CartesianIndex(1, 2)) == [1 3; 2 4]
        @test read_encoded(array, (1, 2)) == [1, 2, 3, 4]
        write_encoded!(array, (2, 3), UInt8[9, 0, 0, 0])
        @test array[3, 5] == 9 && chunk_ranges(array, (2, 3)) == (3:3, 5:5)
        @test stored_chunks(array) == ["c/1/0", "c/2/1"] && array.stored_bytes == 8
        @test status(() -> read_encoded(array, (1, 1))) == :not_found
        @test_throws BoundsError read_chunk(array, (3, 1))
        @test_throws BoundsError read_chunk(array, 2)
        @test_throws DimensionMismatch write_chunk!(array, (1, 1), [1 2 3 4])
        write_encoded!(array, (1, 1), UInt8[1])
        @test status(() -> array[1]) == :corrupt
        words = write_chunk!(create_array(store, "words", String, 3; chunks=2), 2, ["a", ""])
        @test read_chunk(words, "c/1") == ["a", ""]
    end
end

@testset "refresh! follows metadata that changed in the store" begin
    folder = mktempdir()
    zarr_open(folder, "w") do store
        array = create_array(store, "", Int, 41; chunks=1, format=2)
        document = joinpath(folder, ".zarray")
        write(document, replace(read(document, String), "41" => "42"))
        @test size(array) == (41,) && size(refresh!(array)) == (42,)
    end
end
