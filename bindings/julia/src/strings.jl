# Strings and byte strings, which the library has as offsets into one buffer.

string_at(::Type{String}, data::Ptr{UInt8}, bytes) = bytes == 0 ? "" : unsafe_string(data, bytes)
string_at(::Type{Bytes}, data::Ptr{UInt8}, bytes) = copy_bytes(data, bytes)

"Fills `out` with the strings from `call(arguments..., out)`."
function receive_strings!(out::AbstractArray, ::Type{T}, call, arguments...) where {T<:Stringlike}
    temporary(C.zarr_strings, call, C.zarr_strings_free, arguments...) do strings
        count = Int(C.zarr_strings_count(strings))
        count == length(out) || throw(DimensionMismatch("$count strings cannot fill $(length(out)) elements"))
        offsets, data = C.zarr_strings_offsets(strings), C.zarr_strings_data(strings)
        for (i, index) in enumerate(eachindex(out))
            start = unsafe_load(offsets, i)
            out[index] = string_at(T, data + start, unsafe_load(offsets, i + 1) - start)
        end
    end
    return out
end

"The count, offsets and data of `values`."
function pack_strings(::Type{T}, values::AbstractArray) where {T<:Stringlike}
    offsets, data = Int64[0], UInt8[]
    for value in values
        append!(data, T === String ? codeunits(convert(String, value)) : convert(Bytes, value))
        push!(offsets, length(data))
    end
    return length(offsets) - 1, offsets, data
end
