namespace BattleSync.Wire;

internal enum TokenKind
{
    /// <summary>The byte that MessagePack never uses, or a value that is cut short.</summary>
    Invalid,
    Nil,
    Boolean,
    Integer,
    /// <summary>An unsigned integer above the range of a long.</summary>
    HugeInteger,
    Float,
    /// <summary>A string or binary data.</summary>
    Bytes,
    Extension,
    Array,
    Map,
}

/// <summary>A scalar, or the head of an array or a map. The Value is a number, a double's bits, or a length.</summary>
internal readonly record struct Token(TokenKind Kind, long Value = 0);

/// <summary>Reads any MessagePack, a token at a time. It neither throws nor trusts a length.</summary>
internal struct MessagePackReader(ArraySegment<byte> data)
{
    private readonly byte[] bytes = data.Array!;
    private readonly int end = data.Offset + data.Count;
    private int next = data.Offset;

    public readonly bool AtEnd => next == end;

    /// <summary>The content of the Bytes token that was read last.</summary>
    public readonly ArraySegment<byte> Content(Token token) => new(bytes, next - (int)token.Value, (int)token.Value);

    public Token Read()
    {
        if (AtEnd)
        {
            return default;
        }
        int code = bytes[next++];
        return code switch
        {
            <= 0x7f or >= 0xe0 => new(TokenKind.Integer, (sbyte)code),
            <= 0x8f => new(TokenKind.Map, code & 0x0f),
            <= 0x9f => new(TokenKind.Array, code & 0x0f),
            <= 0xbf => PassContent(new(TokenKind.Bytes, code & 0x1f)),
            0xc0 => new(TokenKind.Nil),
            0xc1 => default,
            <= 0xc3 => new(TokenKind.Boolean, code - 0xc2),
            <= 0xc6 => PassContent(BigEndian(TokenKind.Bytes, 1 << (code - 0xc4))),
            <= 0xc9 => PassContent(BigEndian(TokenKind.Extension, 1 << (code - 0xc7))),
            0xca => Widen(BigEndian(TokenKind.Float, 4)),
            0xcb => BigEndian(TokenKind.Float, 8),
            <= 0xcf => Unsigned(1 << (code - 0xcc)),
            <= 0xd3 => Signed(1 << (code - 0xd0)),
            <= 0xd8 => PassContent(new(TokenKind.Extension, 1 << (code - 0xd4))),
            <= 0xdb => PassContent(BigEndian(TokenKind.Bytes, 1 << (code - 0xd9))),
            <= 0xdd => BigEndian(TokenKind.Array, 2 << (code - 0xdc)),
            _ => BigEndian(TokenKind.Map, 2 << (code - 0xde)),
        };
    }

    /// <summary>Passes one value. It fails unless that is whole, with arrays and maps no more than so many deep.</summary>
    public bool TrySkip(int depth)
    {
        Token token = Read();
        if (token.Kind is not (TokenKind.Array or TokenKind.Map))
        {
            return token.Kind != TokenKind.Invalid;
        }
        bool whole = depth > 0;
        for (long left = token.Kind == TokenKind.Map ? 2 * token.Value : token.Value; whole && left > 0; left--)
        {
            whole = TrySkip(depth - 1);
        }
        return whole;
    }

    private Token BigEndian(TokenKind kind, int size)
    {
        if (size > end - next)
        {
            return default;
        }
        long value = 0;
        for (; size > 0; size--)
        {
            value = (value << 8) | bytes[next++];
        }
        return new(kind, value);
    }

    private Token Unsigned(int size)
    {
        Token token = BigEndian(TokenKind.Integer, size);
        return token.Value < 0 ? token with { Kind = TokenKind.HugeInteger } : token;
    }

    private Token Signed(int size)
    {
        Token token = BigEndian(TokenKind.Integer, size);
        int spareBits = 64 - 8 * size;
        return token with { Value = token.Value << spareBits >> spareBits };
    }

    private static Token Widen(Token single) =>
        single with { Value = BitConverter.DoubleToInt64Bits(BitConverter.ToSingle(BitConverter.GetBytes((uint)single.Value), 0)) };

    private Token PassContent(Token token)
    {
        // An extension's length leaves out the byte of its type.
        long size = token.Kind == TokenKind.Extension ? token.Value + 1 : token.Value;
        if (size > end - next)
        {
            return default;
        }
        next += (int)size;
        return token;
    }
}
