using BattleSync.Stances;
using BattleSync.Transport;

namespace BattleSync.Scenes;

// Stances and movement, as the one state stream that the transport takes. These run on the link's thread, and take the gate themselves.
internal sealed partial class SceneLink : IStateStream
{
    private int stancesWantBytes, movementWantsBytes;

    public int Wanted()
    {
        lock (Gate)
        {
            stancesWantBytes = stanceSender.Wanted(Now.Tick, paused: !IsLive || Stage.Alone);
            movementWantsBytes = sender.Rank(sampledTick, foci);
            return stancesWantBytes + movementWantsBytes;
        }
    }

    /// <summary>Gives stances what they want, but not more than a quarter if movement wants the rest.</summary>
    public void Allow(int bytes)
    {
        int forStances = Math.Min(stancesWantBytes, Math.Max(bytes / 4, bytes - movementWantsBytes));
        lock (Gate)
        {
            stanceSender.Allow(forStances);
            if (movementWantsBytes > 0)
            {
                sender.Allow(bytes - forStances);
            }
        }
    }

    public int Fill(ulong packet, byte[] buffer, int offset, int roomBytes)
    {
        lock (Gate)
        {
            int sizeBytes = stanceSender.Fill(packet, buffer, offset, roomBytes);
            return sizeBytes > 0 || movementWantsBytes == 0 ? sizeBytes : sender.Fill(packet, buffer, offset, roomBytes);
        }
    }

    public void Settle(ulong packet, bool delivered)
    {
        lock (Gate)
        {
            stanceSender.Settle(packet, delivered);
            sender.Settle(packet, delivered);
        }
    }

    public bool Receive(ArraySegment<byte> payload, TimeSpan arrived) => StanceFrame.Is(payload) ? ReceiveStances(payload) : ReceiveMovement(payload, arrived);
}
