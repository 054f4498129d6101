# zstd and S3, with Julia's own libzstd and libcurl loaded and in use before the C library.
using Downloads, Libdl, Pkg, Test
using LibZarr

const ENDPOINT = ENV["AWS_ENDPOINT_URL"]
is_healthy() = Downloads.request("$ENDPOINT/minio/health/cluster").status == 200
is_loaded(name) = any(path -> startswith(basename(path), name), dllist())

@testset "S3 beside Julia's libraries" begin
    @test is_healthy()
    @test is_loaded("libcurl") && !is_loaded("libzarr")
    @test is_loaded("libzstd") || VERSION < v"1.12"

    values = Float32[i + 100j for i in 1:60, j in 1:40]
    for codec in ("zstd", "blosc")
        zarr_open("s3://data/julia/$codec.zarr", "w") do store
            create_array(store, "a", values; chunks=(30, 10), codec)[2:3, 1] = [-1, -2]
        end
        zarr_open("s3://data/julia/$codec.zarr") do store
            @test Array(store["a"]) == setindex!(copy(values), [-1, -2], 2:3, 1)
            @test length(stored_chunks(store["a"])) == 8
            @test (read_encoded(store["a"], (1, 1))[1:4] == [0x28, 0xb5, 0x2f, 0xfd]) == (codec == "zstd")
        end
    end
    @test_throws ZarrError zarr_open("s3://data/julia/zstd.zarr"; access_key_id="a", secret_access_key="wrong")["a"]
    @test repr(zarr_open("$ENDPOINT/data?signature=secret")) == "ZarrStore \"$ENDPOINT/data\""
    @test is_healthy()
end
