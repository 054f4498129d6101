# Julia's leg of the relay: checks the STEPS steps in STORE, and appends one.
using LibZarr

length(ARGS) == 2 || error("usage: append.jl STORE STEPS")
const STEPS = parse(Int, ARGS[2])

field(step) = Float32[100step + 10j + i for i in 0:3, j in 0:2]

expect(what, found, expected) = found == expected || error("$what: found $found, expected $expected")

zarr_open(ARGS[1], "r+") do store
    open_dataset(store) do run
        expect("steps", run.steps, STEPS)
        expect("lat", read(run, "lat"), [-30, 0, 30])
        expect("lon", read(run, "lon"), [0, 90, 180, 270])
        expect("time", read(run, "time"), (0:STEPS-1) .+ 0.5)
        expect("calendar", TimeUnits(run["time"]).calendar, "noleap")
        expect("the time of 2000-01-02", encode_time(TimeUnits(run["time"]), "2000-01-02"), 1)
        expect("dimensions", run["temperature"].dimension_names, ("lon", "lat", "time"))
        expect("type", eltype(run["temperature"]), Float32)
        for step in 0:STEPS-1
            expect("step $step", read(run, "temperature", "time" => step + 0.5), field(step))
        end

        begin_step!(run, STEPS + 0.5)
        write(run, "temperature", field(STEPS))
        run.attrs["relay"] = [run.attrs["relay"]; "Julia"]
        commit!(run)
    end
end
