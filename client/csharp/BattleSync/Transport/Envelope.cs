using BattleSync.Crypto;

namespace BattleSync.Transport;

/// <summary>A datagram's first byte.</summary>
internal enum DatagramType : byte { Probe = 1, Cookie, Init, Response, WrongVersion, Sealed, Reset, Call, Registration, Challenge, Answer, Introduction, Relayed }

/// <summary>A frame's first byte. Unknown types are skipped. Padding is its type alone, and runs to the end of the packet.</summary>
internal enum FrameType : byte { Padding, Ack, Ping, Events, Bulk, State, Goodbye, PathChallenge, PathResponse, Unreliable, Repeat }

/// <summary>
/// The layout of a sealed datagram: type, connection ID (4), the packet number's low bits (4), encrypted frames, tag.
/// A frame is: type, length (2), body.
/// </summary>
internal static class Envelope
{
    /// <summary>Leaves room within 1,200 bytes for the header that a relay adds.</summary>
    public const int MaxDatagramBytes = 1195;
    public const int ConnectionIdAt = 1, PacketNumberAt = 5, HeaderBytes = 9;
    public const int EmptyBytes = HeaderBytes + Gcm.TagBytes;
    public const int MaxFramesBytes = MaxDatagramBytes - EmptyBytes;
    public const int FrameHeaderBytes = 3;
    public const int MaxBodyBytes = MaxFramesBytes - FrameHeaderBytes;
    public const int PathTokenBytes = 8;

    /// <summary>A reset is: type, connection ID (4), token.</summary>
    public const int ResetTokenAt = 5, ResetTokenBytes = 16;

    /// <summary>What IPv4 and UDP add to a datagram. Budgets include it.</summary>
    public const int UdpHeaderBytes = 28;

    public static bool IsReset(byte[] datagram, int size) => size == ResetTokenAt + ResetTokenBytes && datagram[0] == (byte)DatagramType.Reset;

    /// <summary>Returns the counter nearest to the expected one that ends in the given 32 bits.</summary>
    public static ulong Expand(uint low, ulong expected)
    {
        long nearest = (long)expected + (int)(low - (uint)expected);
        return nearest < 0 ? low : (ulong)nearest;
    }
}
