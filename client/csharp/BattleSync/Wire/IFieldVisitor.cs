namespace BattleSync.Wire;

/// <summary>Reads or writes the fields of a record, so that each record lists them once. Those that can be refused have a name.</summary>
internal interface IFieldVisitor
{
    void Value(ref bool value);
    void Value(ref sbyte value);
    void Value(ref byte value);
    void Value(ref ushort value);
    void Value(ref int value);
    void Value(ref uint value);
    void Value(ref long value);

    /// <summary>It travels as the signed number with the same bits.</summary>
    void Value(ref ulong value);

    void Float(ref double value, string name);
    void Text(ref string value, string name, int limitBytes, bool allowTabs = false);
    void Bytes(ref byte[] value, string name, int limitBytes);

    /// <summary>A record in an array of its own.</summary>
    void Record<T>(ref T value, string name) where T : Record;

    /// <summary>A record whose fields are among those of its owner.</summary>
    void Inline<T>(ref T value, string name) where T : Record;

    /// <summary>A record whose array is empty for null.</summary>
    void Optional<T>(ref T? value, string name, Func<T> create) where T : Record;

    void List(ref uint[] items, string name, int limit);
    void List(ref Point[] items, string name, int limit);
    void List(ref string[] items, string name, int limit, int itemLimitBytes);
    void List<T>(ref T[] items, string name, int limit, Func<T> create) where T : Record;
}
