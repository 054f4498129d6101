# JSON, which the standard library lacks. As in Python, NaN and Infinity are bare words.

# More than the library accepts, so this stops only a value that contains itself.
const MAX_NESTING = 256

json(@nospecialize(value)) = sprint(write_json, value)

"A document that is given as text or as Julia's values."
json_document(text::AbstractString) = text
json_document(@nospecialize(value)) = json(value)

json_object(value::Union{AbstractDict,NamedTuple}) = json(value)
json_object(other) = throw(ArgumentError("expected a dictionary or a named tuple, not a $(typeof(other))"))

function write_json(io::IO, @nospecialize(value), depth::Int=0)
    depth <= MAX_NESTING || throw(ArgumentError("the value is nested too deeply for JSON"))
    if value isa Union{Nothing,Missing}
        print(io, "null")
    elseif value isa Integer
        print(io, value)
    elseif value isa Real
        print(io, isinf(value) ? (value < 0 ? "-Infinity" : "Infinity") : Float64(value))
    elseif value isa Textual
        write_json_string(io, as_text(value))
    elseif value isa Union{AbstractDict,NamedTuple}
        print(io, '{')
        for (i, (key, item)) in enumerate(pairs(value))
            key isa Name || throw(ArgumentError("a key in JSON must be a string, not $(repr(key))"))
            i > 1 && print(io, ',')
            write_json_string(io, String(key))
            print(io, ':')
            write_json(io, item, depth + 1)
        end
        print(io, '}')
    elseif value isa AbstractArray{<:Any,0}
        write_json(io, value[], depth + 1)
    elseif value isa Union{AbstractArray,Tuple}
        is_flat = value isa Union{AbstractVector,Tuple}
        print(io, '[')
        for (i, item) in enumerate(is_flat ? value : eachslice(value; dims=ndims(value)))
            i > 1 && print(io, ',')
            write_json(io, item, depth + 1)
        end
        print(io, ']')
    else
        throw(ArgumentError("JSON cannot hold a $(typeof(value))"))
    end
    return
end

function write_json_string(io::IO, text::String)
    print(io, '"')
    for char in text
        if Base.ismalformed(char) || Base.isoverlong(char)
            throw(ArgumentError("$(repr(text)) is not UTF-8"))
        elseif char < ' ' || char in ('"', '\\') || '\ud800' <= char <= '\udfff'
            print(io, "\\u", string(codepoint(char); base=16, pad=4))
        else
            print(io, char)
        end
    end
    print(io, '"')
end

"Reads what the library printed, which is therefore well formed."
mutable struct JSONReader
    const text::String
    at::Int
end

parse_json(text::String) = read_value(JSONReader(text, 1))

"The members of an object, in their order."
parse_members(text::String) = read_members(JSONReader(text, 1))

"Skips space and separators, and gives the next byte."
function next_token(reader::JSONReader)
    while (char = Char(codeunit(reader.text, reader.at))) in " \t\r\n,:"
        reader.at += 1
    end
    return char
end

function read_items(read_item, items::Vector, reader::JSONReader)
    next_token(reader)
    reader.at += 1
    while !(next_token(reader) in "]}")
        push!(items, read_item(reader))
    end
    reader.at += 1
    return items
end

read_members(reader::JSONReader) = read_items(r -> read_string(r) => read_value(r), Pair{String,Any}[], reader)

function read_value(reader::JSONReader)
    token = next_token(reader)
    token == '"' && return read_string(reader)
    token == '{' && return Dict{String,Any}(read_members(reader))
    token == '[' && return narrowed(read_items(read_value, Any[], reader))
    stop = something(findnext(in(" \t\r\n,]}"), reader.text, reader.at), ncodeunits(reader.text) + 1)
    word = reader.text[reader.at:stop-1]
    reader.at = stop
    word == "null" && return nothing
    word in ("true", "false") && return word == "true"
    # A real beyond the range of Float64 becomes zero or infinite, as in Python.
    any(in(".eEIN"), word) && return @something(tryparse(Float64, word), Float64(parse(BigFloat, word)))
    return @something(tryparse(Int64, word), tryparse(UInt64, word), parse(BigInt, word))
end

"Gives a list of one kind of scalar its element type."
function narrowed(items::Vector{Any})
    for T in (String, Bool, Int64, Float64)
        !isempty(items) && all(item -> item isa T, items) && return Vector{T}(items)
    end
    return items
end

const ESCAPES = Dict('b' => '\b', 'f' => '\f', 'n' => '\n', 'r' => '\r', 't' => '\t')

function read_string(reader::JSONReader)
    text, out = reader.text, IOBuffer()
    unit(at) = parse(UInt32, SubString(text, at, at + 3); base=16)
    next_token(reader)
    at = reader.at + 1
    while (byte = codeunit(text, at)) != UInt8('"')
        if byte != UInt8('\\')
            write(out, byte)
            at += 1
        elseif text[at+1] != 'u'
            print(out, get(ESCAPES, text[at+1], text[at+1]))
            at += 2
        else
            code = unit(at + 2)
            at += 6
            if code in 0xd800:0xdbff && startswith(SubString(text, at), "\\u") && unit(at + 2) in 0xdc00:0xdfff
                code = 0x10000 + (code - 0xd800) << 10 + (unit(at + 2) - 0xdc00)
                at += 6
            end
            print(out, Char(code))
        end
    end
    reader.at = at + 1
    return String(take!(out))
end
