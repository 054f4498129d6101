const MAPS = reshape(Int32.(1:72), 4, 3, 6)

function fill_maps(store)
    create_array(store, "t", MAPS; chunks=(:, :, 1), dimension_names=("lon", "lat", "time"))
    create_array(store, "other", [1, 2]; dimension_names="n")
    return store
end

@testset "by name, between URLs" begin
    mktempdir() do folder
        maps, series = joinpath(folder, "maps.zarr"), joinpath(folder, "series.zip")
        zarr_open(fill_maps, maps, "w")
        settings = (chunks=(time=:, lon=2), region="time" => 3:6, variables="t", format=2, max_memory="64M")
        @test zarr_copy(maps, series; dry_run=true, settings...) isa String
        @test !ispath(series)
        @test zarr_copy(maps, series; source_options=(threads=1,), settings...) === nothing
        zarr_open(series) do store
            @test collect(keys(store)) == ["t"]
            @test (store["t"].chunks, store["t"].format) == ((2, 3, 4), 2)
            @test store["t"] == MAPS[:, :, 3:6]
        end
        @test status(() -> zarr_copy(maps, series)) === :exists
        @test_throws "threads" zarr_copy(maps, series; target_options=(thread=1,))
    end
end

const SOURCE, TARGET = fill_maps(zarr_open("memory://", "w")), zarr_open("memory://", "w")

@testset "by position, in Julia's order" begin
    zarr_copy(SOURCE["t"], create_group(TARGET, "g"); target_path="part", chunks=(1, :, 5), shards=(2, :, 5),
              region=(2:3, :, 1:5))
    part = TARGET["g/part"]
    @test (part.chunks, part.shards) == ((1, 3, 5), (2, 3, 5))
    @test part == MAPS[2:3, :, 1:5]
    zarr_copy(SOURCE, TARGET; source_path="t", target_path="g/part", shards=Dict("time" => 3), if_exists=:replace)
    @test TARGET["g/part"].shards == (4, 3, 3)
end

@testset "mistakes" begin
    wrong(; settings...) = zarr_copy(SOURCE, TARGET; target_path="wrong", settings...)
    @test_throws "start at 1" wrong(region=(time=0:3,))
    @test_throws "without a step" wrong(region=(time=1:2:5,))
    @test_throws "variables is empty" wrong(variables=[])
    @test_throws "max_memory" wrong(max_memry="1G")
    @test_throws "lon" wrong(chunks=(depth=1,))
    @test !haskey(TARGET, "wrong")
end
