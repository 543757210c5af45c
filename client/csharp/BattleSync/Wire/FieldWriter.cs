using System.Text;

namespace BattleSync.Wire;

/// <summary>Turns a message into bytes, leaving out the zeros at the end of each record.</summary>
internal sealed class FieldWriter : IFieldVisitor
{
    private const int NoIndex = -1;

    private readonly MessagePackWriter output = new();

    /// <summary>The way from the message to the present record, to name a field that is refused.</summary>
    private readonly List<Step> path = [];

    private Message? message;
    private OpenRecord record;

    public byte[] Write(Message message)
    {
        this.message = message ?? throw new ArgumentNullException(nameof(message));
        output.Length = 0;
        path.Clear();
        OpenRecord outer = Open();
        Integer(message.TypeNumber);
        message.Walk(this);
        Close(outer);
        this.message = null;
        return output.ToArray();
    }

    public void Value(ref bool value)
    {
        output.WriteBoolean(value);
        EndField(isZero: !value);
    }

    public void Value(ref sbyte value) => Integer(value);
    public void Value(ref byte value) => Integer(value);
    public void Value(ref ushort value) => Integer(value);
    public void Value(ref int value) => Integer(value);
    public void Value(ref uint value) => Integer(value);
    public void Value(ref long value) => Integer(value);
    public void Value(ref ulong value) => Integer((long)value);

    public void Float(ref double value, string name)
    {
        if (double.IsNaN(value) || double.IsInfinity(value))
        {
            throw Refuse(new(name), "is not a finite number");
        }
        output.WriteFloat(value);
        EndField(isZero: false);
    }

    public void Text(ref string value, string name, int limitBytes, bool allowTabs = false)
    {
        WriteText(value, new(name), limitBytes, allowTabs);
        EndField(isZero: value.Length == 0);
    }

    public void Bytes(ref byte[] value, string name, int limitBytes)
    {
        CheckLength(NotNull(value, new(name)).Length, "bytes", new(name), limitBytes);
        output.WriteBinary(value);
        EndField(isZero: false);
    }

    public void Record<T>(ref T value, string name) where T : Record => EndField(isZero: WriteRecord(value, new(name)) == 0);

    public void Inline<T>(ref T value, string name) where T : Record => WriteFields(value, new(name));

    public void Optional<T>(ref T? value, string name, Func<T> create) where T : Record
    {
        if (value is null)
        {
            output.WriteArrayHead(0);
        }
        EndField(isZero: value is null || WriteRecord(value, new(name)) == 0);
    }

    public void List(ref uint[] items, string name, int limit)
    {
        WriteListHead(items, name, limit);
        foreach (uint item in items)
        {
            output.WriteInteger(item);
        }
        EndField(isZero: items.Length == 0);
    }

    public void List(ref Point[] items, string name, int limit)
    {
        WriteListHead(items, name, limit);
        foreach (Point item in items)
        {
            OpenRecord outer = Open();
            item.Walk(this);
            Close(outer);
        }
        EndField(isZero: items.Length == 0);
    }

    public void List(ref string[] items, string name, int limit, int itemLimitBytes)
    {
        WriteListHead(items, name, limit);
        for (int i = 0; i < items.Length; i++)
        {
            WriteText(items[i], new(name, i), itemLimitBytes, allowTabs: false);
        }
        EndField(isZero: items.Length == 0);
    }

    public void List<T>(ref T[] items, string name, int limit, Func<T> create) where T : Record
    {
        WriteListHead(items, name, limit);
        for (int i = 0; i < items.Length; i++)
        {
            WriteRecord(items[i], new(name, i));
        }
        EndField(isZero: items.Length == 0);
    }

    private void Integer(long value)
    {
        output.WriteInteger(value);
        EndField(isZero: value == 0);
    }

    private void WriteText(string text, Step field, int limitBytes, bool allowTabs)
    {
        int forbidden = TextRules.IndexOfForbidden(NotNull(text, field), allowTabs);
        if (forbidden >= 0)
        {
            throw Refuse(field, $"has U+{(int)text[forbidden]:X4}, and text may hold no control character and no lone surrogate");
        }
        int sizeBytes = Encoding.UTF8.GetByteCount(text);
        CheckLength(sizeBytes, "bytes of UTF-8", field, limitBytes);
        output.WriteString(text, sizeBytes);
    }

    private void WriteListHead(Array items, string name, int limit)
    {
        CheckLength(NotNull(items, new(name)).Length, "items", new(name), limit);
        output.WriteArrayHead(items.Length);
    }

    /// <summary>Returns the number of fields that it kept.</summary>
    private int WriteRecord(Record value, Step field)
    {
        OpenRecord outer = Open();
        WriteFields(value, field);
        return Close(outer);
    }

    private void WriteFields(Record value, Step field)
    {
        NotNull(value, field);
        path.Add(field);
        value.Walk(this);
        path.RemoveAt(path.Count - 1);
    }

    private OpenRecord Open()
    {
        OpenRecord outer = record;
        record = new() { Head = output.Length, KeptEnd = output.Length + 1 };
        output.WriteArrayHead(0);
        return outer;
    }

    private void EndField(bool isZero)
    {
        record.Count++;
        if (!isZero)
        {
            record.KeptCount = record.Count;
            record.KeptEnd = output.Length;
        }
    }

    private int Close(OpenRecord outer)
    {
        int count = record.KeptCount;
        output.Length = record.KeptEnd;
        output.RewriteArrayHead(record.Head, count);
        record = outer;
        return count;
    }

    private T NotNull<T>(T? value, Step field) where T : class => value ?? throw Refuse(field, "is null");

    private void CheckLength(int length, string unit, Step field, int limit)
    {
        if (length > limit)
        {
            throw Refuse(field, $"has {length} {unit}, above the limit of {limit}");
        }
    }

    private ArgumentException Refuse(Step field, string why) =>
        new($"{message!.GetType().Name}.{string.Join(".", path.Concat([field]))} {why}.");

    private readonly record struct Step(string Name, int Index = NoIndex)
    {
        public override string ToString() => Index == NoIndex ? Name : $"{Name}[{Index}]";
    }

    /// <summary>A record that is being written. What is kept of it ends with its last field that is not zero.</summary>
    private struct OpenRecord
    {
        public int Head, Count, KeptCount, KeptEnd;
    }
}
