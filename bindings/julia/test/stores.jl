@testset "the build describes itself" begin
    @test LibZarr.version() >= v"0.1"
    @test "zstd" in LibZarr.codecs()
    @test issubset(["file", "memory", "zip"], LibZarr.stores())
end

@testset "no method is ambiguous" begin
    @test isempty(detect_ambiguities(LibZarr; recursive=true))
end

@testset "modes and options" begin
    path = joinpath(mktempdir(), "a.zarr")
    @test status(() -> zarr_open(path)) == :not_found
    @test zarr_open(store -> create_group(store).format, path, "w-"; threads=1, fsync=false, cache_bytes="1M") == 3
    @test status(() -> zarr_open(path, "w-")) == :exists
    @test status(() -> zarr_open(store -> create_group(store, "g"), path)) == :read_only
    @test_throws "did you mean \"threads\"?" zarr_open(path; thread=1)
    @test_throws ArgumentError zarr_open(path; block_bytes=0)
    @test_throws ArgumentError zarr_open("a\0b")
end

@testset "groups are dictionaries" begin
    in_memory() do store
        @test isempty(store)
        @test repr("text/plain", store) == "ZarrStore \"memory://\""
        ocean = create_group(store, "ocean"; attrs=(depth=3,), format=2)
        ocean["deep/salt"] = [1 2; 3 4]
        @test keys(store) == ["ocean"]
        @test LibZarr.walk(store) == ["ocean", "ocean/deep", "ocean/deep/salt"]
        @test store["ocean"] == ocean && ocean["deep"] != ocean
        @test store["ocean/deep/salt"].path == "ocean/deep/salt"
        @test ocean["deep"]["salt"].format == 2
        @test [name => node isa ZarrGroup for (name, node) in ocean] == ["deep" => true]
        @test haskey(ocean, :deep) && !haskey(ocean, "shallow") && !haskey(ocean, 1)
        @test get(ocean, "shallow", 7) == 7
        @test repr("text/plain", ocean) == "ZarrGroup \"ocean\"\n  deep\n  :depth  3"
        @test status(() -> ocean["shallow"]) == :not_found
        @test status(() -> ocean["deep/salt"] = [1]) == :exists
        @test status(() -> open_array(store, "ocean")) == :wrong_kind
        @test status(() -> create_group(store, "ocean")) == :exists
        @test create_group(group -> group.attrs["depth"], store, "ocean"; exist_ok=true) == 3
        @test_throws ArgumentError create_group(store, "bad"; attrs=(f=sin,))
        @test !haskey(store, "bad")

        move!(ocean, "deep/salt", "salt")
        @test store["ocean/salt"] == [1 2; 3 4]
        delete!(delete!(ocean, "deep"), "deep")
        @test keys(ocean) == ["salt"]
        consolidate!(store)
        @test occursin("ocean/salt/.zarray", String(store.raw[".zmetadata"]))
    end
end

@testset "raw keys" begin
    in_memory() do store
        store.raw["a/b"] = "text"
        store.raw["c"] = UInt8[]
        @test Dict(store.raw) == Dict("a/b" => b"text", "c" => UInt8[])
        @test keys(store.raw, "a") == ["a/b"]
        @test !haskey(delete!(store.raw, "c"), "c")
        @test_throws KeyError store.raw["c"]
        @test status(() -> store.raw["../c"] = "out") == :invalid_argument
    end
end

@testset "flush and close store what is pending" begin
    path = joinpath(mktempdir(), "a.zip")
    zarr_open(store -> store["a"] = [1, 2], path, "w")
    @test zarr_open(store -> store["a"][:], path) == [1, 2]

    folder = mktempdir()
    zarr_open(folder, "w"; write_buffer_bytes="1M") do store
        a, b = create_array(store, "a", Int, 4), create_array(store, "b", Int, 4)
        a[1] = b[1] = 5
        stored() = isfile(folder, "a/c/0"), isfile(folder, "b/c/0")
        @test stored() == (false, false)
        flush(a)
        @test stored() == (true, false)
        flush(store)
        @test stored() == (true, true)
    end
end
