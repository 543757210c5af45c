namespace BattleSync.Wire;

/// <summary>A position, in the steps of the movement stream.</summary>
internal record struct Point
{
    public int X, Y, Z;

    public Point(int x, int y, int z)
    {
        X = x;
        Y = y;
        Z = z;
    }

    internal void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref X);
        visitor.Value(ref Y);
        visitor.Value(ref Z);
    }
}
