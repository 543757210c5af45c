using BattleSync.Bits;

namespace BattleSync.Wire;

/// <summary>Unpacks the server's runs of Action and Damage messages.</summary>
internal static class Batches
{
    /// <summary>Appends a batch's messages, or none of them if it is malformed.</summary>
    public static bool TryUnpack(Batch batch, List<Message> into)
    {
        var bits = new BitReader(new ArraySegment<byte>(batch.Bits));
        int count = (int)bits.Read(7), indexBits = (int)bits.Read(5), variantBits = (int)bits.Read(5);
        if (variantBits > 16)
        {
            return false;
        }
        int before = into.Count;
        uint? lastTick = null;
        Point lastPosition = default;
        for (; count > 0 && !bits.Failed; count--)
        {
            into.Add(bits.ReadFlag() ? ReadDamage(ref bits, indexBits) : ReadAction(ref bits, indexBits, variantBits, ref lastTick, ref lastPosition));
        }
        if (bits.Failed)
        {
            into.RemoveRange(before, into.Count - before);
        }
        return !bits.Failed;
    }

    /// <summary>The tick is a difference from the action before, and the position from the placed one before.</summary>
    private static Action ReadAction(ref BitReader bits, int indexBits, int variantBits, ref uint? lastTick, ref Point lastPosition)
    {
        var action = new Action { Agent = bits.Read(indexBits), Kind = (byte)bits.Read(2), Variant = (ushort)bits.Read(variantBits), Unplaced = !bits.ReadFlag() };
        uint tick = lastTick ?? bits.Read(32);
        action.Weapon = (byte)bits.ReadCode(0);
        action.Object = bits.ReadCode(0);
        action.Tick = tick + (uint)bits.ReadSigned(0);
        lastTick = action.Tick;
        if (!action.Unplaced)
        {
            action.At.Yaw = (ushort)bits.Read(9);
            action.At.Pitch = (sbyte)bits.ReadSigned(3);
            action.At.Position = new(lastPosition.X + bits.ReadSigned(10), lastPosition.Y + bits.ReadSigned(8), lastPosition.Z + bits.ReadSigned(6));
            lastPosition = action.At.Position;
        }
        return action;
    }

    private static Damage ReadDamage(ref BitReader bits, int indexBits)
    {
        var damage = new Damage
        {
            Attacker = bits.Read(indexBits),
            Victim = bits.Read(indexBits),
            DamageValue = (int)bits.ReadCode(3),
            Health = (int)bits.ReadCode(6),
            Kind = (byte)bits.ReadCode(0),
        };
        if (bits.ReadFlag())
        {
            damage.Claim = bits.ReadCode(12);
            damage.Shield = (byte)bits.ReadCode(0);
            damage.Object = bits.ReadCode(0);
        }
        return damage;
    }
}
