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
            into.Add(bits.ReadFlag() ? ReadDamage(ref bits, indexBits, ref lastTick) : ReadAction(ref bits, indexBits, variantBits, ref lastTick, ref lastPosition));
        }
        if (bits.Failed)
        {
            into.RemoveRange(before, into.Count - before);
        }
        return !bits.Failed;
    }

    /// <summary>The first event's tick is whole, and each later one a difference from the one before.</summary>
    private static uint ReadTick(ref BitReader bits, ref uint? lastTick)
    {
        lastTick = lastTick is { } before ? before + (uint)bits.ReadSigned(1) : bits.Read(32);
        return lastTick.Value;
    }

    /// <summary>The position is a difference from the placed action before.</summary>
    private static Action ReadAction(ref BitReader bits, int indexBits, int variantBits, ref uint? lastTick, ref Point lastPosition)
    {
        var action = new Action { Agent = bits.Read(indexBits), Kind = (byte)bits.Read(2), Variant = (ushort)bits.Read(variantBits), Unplaced = !bits.ReadFlag() };
        action.Tick = ReadTick(ref bits, ref lastTick);
        action.Weapon = (byte)bits.ReadCode(0);
        action.Object = bits.ReadCode(0);
        if (!action.Unplaced)
        {
            action.At.Yaw = (ushort)bits.Read(9);
            action.At.Pitch = (sbyte)bits.ReadSigned(3);
            action.At.Position = new(lastPosition.X + bits.ReadSigned(10), lastPosition.Y + bits.ReadSigned(8), lastPosition.Z + bits.ReadSigned(6));
            lastPosition = action.At.Position;
        }
        bool isAimed = (ActionKind)action.Kind == ActionKind.Release && bits.ReadFlag();
        if (isAimed)
        {
            action.Launch.Offset = new(bits.ReadSigned(4), bits.ReadSigned(4), bits.ReadSigned(7));
            action.Launch.Velocity = new(bits.ReadSigned(8), bits.ReadSigned(8), bits.ReadSigned(6));
        }
        return action;
    }

    private static Damage ReadDamage(ref BitReader bits, int indexBits, ref uint? lastTick)
    {
        var damage = new Damage
        {
            Attacker = bits.Read(indexBits),
            Victim = bits.Read(indexBits),
            Tick = ReadTick(ref bits, ref lastTick),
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
        if (bits.ReadFlag())
        {
            ReadEffect(ref bits, damage.Effect);
        }
        return damage;
    }

    private static void ReadEffect(ref BitReader bits, Effect effect)
    {
        effect.KnockDown = bits.ReadFlag();
        effect.KnockBack = bits.ReadFlag();
        effect.Unhorse = bits.ReadFlag();
        effect.Directed = bits.ReadFlag();
        if (effect.Directed)
        {
            effect.Yaw = (byte)bits.Read(8);
            effect.Pitch = (sbyte)bits.ReadSigned(3);
        }
        effect.BodyPart = (byte)bits.ReadCode(2);
        effect.DamageType = (byte)bits.ReadCode(0);
        effect.Data = bits.ReadCode(0) | (long)bits.ReadCode(0) << 32;
    }
}
