namespace BattleSync.Transport;

/// <summary>Remembers which of the latest packet numbers were seen.</summary>
internal sealed class ReplayWindow
{
    private const int Packets = 1024;

    /// <summary>Each place holds one more than the last number seen there, so that none needs clearing.</summary>
    private readonly ulong[] places = new ulong[Packets];

    /// <summary>One past the highest number seen.</summary>
    public ulong Next { get; private set; }

    /// <summary>Tells whether a number is neither seen nor too old to tell.</summary>
    public bool IsFresh(ulong number) => number >= Next || (Next - number <= Packets && !Has(number));

    public bool Has(ulong number) => number < Next && places[number % Packets] == number + 1;

    /// <summary>Takes a fresh number. Only authentic packets may move the window.</summary>
    public void Add(ulong number)
    {
        places[number % Packets] = number + 1;
        Next = Math.Max(Next, number + 1);
    }
}
