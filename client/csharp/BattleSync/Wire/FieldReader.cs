namespace BattleSync.Wire;

/// <summary>Fills a new message from bytes. Missing fields and nil are zero, and further fields are skipped.</summary>
internal sealed class FieldReader : IFieldVisitor
{
    private MessagePackReader input;
    private bool failed;

    /// <summary>The values of the present array that are still to be read.</summary>
    private int left;

    public Message? Read(ArraySegment<byte> data)
    {
        // After this walk, every length that the data declares is backed by bytes.
        var walker = new MessagePackReader(data);
        if (!walker.TrySkip(Limits.MaxDepth) || !walker.AtEnd)
        {
            return null;
        }
        (input, failed, left) = (new(data), false, 1);
        Open();
        Message? message = Messages.Create((uint)Integer(0, uint.MaxValue));
        message?.Walk(this);
        input = default;
        return failed ? null : message;
    }

    public void Value(ref bool value) => value = Next(TokenKind.Boolean).Value != 0;
    public void Value(ref sbyte value) => value = (sbyte)Integer(sbyte.MinValue, sbyte.MaxValue);
    public void Value(ref byte value) => value = (byte)Integer(0, byte.MaxValue);
    public void Value(ref ushort value) => value = (ushort)Integer(0, ushort.MaxValue);
    public void Value(ref int value) => value = (int)Integer(int.MinValue, int.MaxValue);
    public void Value(ref uint value) => value = (uint)Integer(0, uint.MaxValue);
    public void Value(ref long value) => value = Next(TokenKind.Integer).Value;
    public void Value(ref ulong value) => value = (ulong)Next(TokenKind.Integer).Value;

    public void Float(ref double value, string name)
    {
        Token token = Next();
        value = token.Kind switch
        {
            TokenKind.Float => BitConverter.Int64BitsToDouble(token.Value),
            TokenKind.Nil or TokenKind.Integer => token.Value,
            _ => double.NaN,
        };
        failed |= double.IsNaN(value) || double.IsInfinity(value);
    }

    public void Text(ref string value, string name, int limitBytes, bool allowTabs = false)
    {
        string? text = TextRules.Decode(Content(limitBytes), allowTabs);
        failed |= text is null;
        value = text ?? "";
    }

    public void Bytes(ref byte[] value, string name, int limitBytes)
    {
        ArraySegment<byte> content = Content(limitBytes);
        value = NewArray<byte>(content.Count);
        Buffer.BlockCopy(content.Array!, content.Offset, value, 0, value.Length);
    }

    public void Record<T>(ref T value, string name) where T : Record
    {
        int outer = Open();
        value.Walk(this);
        Close(outer);
    }

    public void Inline<T>(ref T value, string name) where T : Record => value.Walk(this);

    public void Optional<T>(ref T? value, string name, Func<T> create) where T : Record
    {
        int outer = Open();
        value = left > 0 ? create() : null;
        value?.Walk(this);
        Close(outer);
    }

    public void List(ref uint[] items, string name, int limit)
    {
        int outer = OpenList(out items, limit);
        for (int i = 0; i < items.Length; i++)
        {
            Value(ref items[i]);
        }
        Close(outer);
    }

    public void List(ref Point[] items, string name, int limit)
    {
        int outer = OpenList(out items, limit);
        for (int i = 0; i < items.Length; i++)
        {
            int list = Open();
            items[i].Walk(this);
            Close(list);
        }
        Close(outer);
    }

    public void List(ref string[] items, string name, int limit, int itemLimitBytes)
    {
        int outer = OpenList(out items, limit);
        for (int i = 0; i < items.Length; i++)
        {
            Text(ref items[i], name, itemLimitBytes);
        }
        Close(outer);
    }

    public void List<T>(ref T[] items, string name, int limit, Func<T> create) where T : Record
    {
        int outer = OpenList(out items, limit);
        for (int i = 0; i < items.Length && !failed; i++)
        {
            items[i] = create();
            Record(ref items[i], name);
        }
        Close(outer);
    }

    private static T[] NewArray<T>(int length) => length == 0 ? [] : new T[length];

    /// <summary>Enters an array, and returns what Close needs to leave it.</summary>
    private int Open(int limit = int.MaxValue)
    {
        int count = (int)Within(Next(TokenKind.Array).Value, 0, limit);
        int outer = left;
        left = count;
        return outer;
    }

    private int OpenList<T>(out T[] items, int limit)
    {
        int outer = Open(limit);
        items = NewArray<T>(left);
        return outer;
    }

    private void Close(int outer)
    {
        for (; left > 0 && !failed; left--)
        {
            failed = !input.TrySkip(Limits.MaxDepth);
        }
        left = outer;
    }

    private long Integer(long least, long most) => Within(Next(TokenKind.Integer).Value, least, most);

    private ArraySegment<byte> Content(int limitBytes) =>
        input.Content(new(TokenKind.Bytes, Within(Next(TokenKind.Bytes).Value, 0, limitBytes)));

    private long Within(long value, long least, long most)
    {
        failed |= value < least || value > most;
        return failed ? 0 : value;
    }

    private Token Next(TokenKind wanted)
    {
        Token token = Next();
        failed |= token.Kind != wanted && token.Kind != TokenKind.Nil;
        return failed ? default : token;
    }

    private Token Next()
    {
        if (failed || left == 0)
        {
            return new(TokenKind.Nil);
        }
        left--;
        return input.Read();
    }
}
