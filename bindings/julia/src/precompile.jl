# Shortens the first calls. These are only signatures, since the C library need not be there yet.

precompile(zarr_open, (String, String))
precompile(close, (ZarrStore,))
precompile(getindex, (ZarrStore, String))
precompile(getindex, (Attributes, String))
precompile(write_json, (IOBuffer, Any, Int))
precompile(select, (Vector{Int}, Tuple))

for (T, N) in ((Float32, 3), (Float64, 1))  # most of the code that these need serves all arrays
    precompile(create_array, (ZarrStore, String, Type{T}, Dims{N}))
    precompile(getindex, (ZarrArray{T,N}, fill(Colon, N)...))
    precompile(copyto!, (ZarrArray{T,N}, Array{T,N}))
    precompile(write_selection!, (ZarrArray{T,N}, Product, Array{T,N}))
    precompile(read_selection!, (Array{T,N}, ZarrArray{T,N}, Product))
end
