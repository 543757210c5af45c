namespace BattleSync.Transport;

/// <summary>
/// The unreliable data of a connection, which is made to fit when there is room for it.
/// A flush calls Wanted, then Allow, then Fill until it has no more.
/// </summary>
internal interface IStateStream
{
    /// <summary>Estimates the bytes that it would send if it could.</summary>
    int Wanted();

    /// <summary>Tells it how many it may send. What it oversteps is charged to the next flush.</summary>
    void Allow(int bytes);

    /// <summary>Writes one payload and returns its size, or 0 if nothing fits or is left. A packet may take several.</summary>
    int Fill(ulong packet, byte[] buffer, int offset, int roomBytes);

    /// <summary>Is called once for every packet that has any.</summary>
    void Settle(ulong packet, bool delivered);

    /// <summary>Takes a payload from the peer, which it may not keep. With false, the packet is not acknowledged.</summary>
    bool Receive(ArraySegment<byte> payload, TimeSpan arrived);
}
