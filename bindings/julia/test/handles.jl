@testset "closing a store closes what came from it" begin
    store = zarr_open("memory://", "w")
    array = create_array(store, "g/a", [1, 2])
    group, attrs, part, twin = store["g"], array.attrs, view(array, 1:1), deepcopy(array)
    close(store)
    @test !isopen(store) && !isopen(array) && !isopen(group)
    for use in (() -> array[1], () -> attrs["a"], () -> part[1], () -> twin[1], () -> group["a"], () -> keys(store))
        @test_throws r"this \w+ is closed" use()
    end
    @test isnothing(close(store)) && isnothing(close(array))
    @test repr("text/plain", array) == "closed ZarrArray{Int64, 1} \"g/a\""
end

@testset "a deleted array is an error, and can be shown" begin
    in_memory() do store
        array = create_array(store, "a", [1])
        delete!(store, "a")
        @test status(() -> array[1]) == :not_found
        @test occursin("ZarrArray{Int64, 1} \"a\"", repr("text/plain", array))
    end
end

@testset "the garbage collector closes what is left, and nothing else" begin
    path = joinpath(mktempdir(), "left.zip")
    # In a task, so that no reference stays on this stack.
    wait(@async (zarr_open(path, "w")["a"] = [1, 2]; nothing))
    kept = fetch(@async create_array(zarr_open("memory://", "w"), "a", [3]; attrs=(b=4,)).attrs)
    wait(@async nothing)
    GC.gc()
    @test zarr_open(store -> store["a"][:], path) == [1, 2]
    @test kept["b"] == 4
end

@testset "each task gets its own error" begin
    in_memory() do store
        tasks = map(1:8) do task
            Threads.@spawn all(1:20) do _
                yield()
                try
                    open_array(store, "absent-$task")
                    false
                catch error
                    occursin("absent-$task", error.message)
                end
            end
        end
        @test all(fetch, tasks)
    end
end

@testset "a close waits for calls on other threads, and refuses later ones" begin
    store = zarr_open("memory://", "w")
    values = rand(200_000)
    array = create_array(store, "a", values; chunks=1000)
    started = Channel{Nothing}(Inf)
    readers = map(1:3) do _
        Threads.@spawn try
            while array[:][end] == values[end]
                put!(started, nothing)
                yield()
            end
        catch error
            error
        end
    end
    foreach(_ -> take!(started), 1:6)
    close(store)
    @test all(reader -> fetch(reader) isa ArgumentError, readers)
end
